// `new`, `delete` and the `malloc` family.
#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <new>

#include "stdlib-cl/allocator.hpp"

using rhizome::device::allocate;
using rhizome::device::BlockForm;
using rhizome::device::release;
using std::align_val_t;
using std::nothrow_t;
using std::size_t;

const nothrow_t std::nothrow{};

void* operator new(size_t size) { return allocate(size, BlockForm::Object); }
void* operator new[](size_t size) { return allocate(size, BlockForm::Array); }
void* operator new(size_t size, const nothrow_t&) noexcept { return operator new(size); }
void* operator new[](size_t size, const nothrow_t&) noexcept { return operator new[](size); }
void* operator new(size_t size, align_val_t to) { return allocate(size, BlockForm::Object, size_t(to)); }
void* operator new[](size_t size, align_val_t to) { return allocate(size, BlockForm::Array, size_t(to)); }
void* operator new(size_t size, align_val_t to, const nothrow_t&) noexcept { return operator new(size, to); }
void* operator new[](size_t size, align_val_t to, const nothrow_t&) noexcept { return operator new[](size, to); }

void operator delete(void* block) noexcept { release(block, BlockForm::Object); }
void operator delete[](void* block) noexcept { release(block, BlockForm::Array); }
void operator delete(void* block, size_t) noexcept { release(block, BlockForm::Object); }
void operator delete[](void* block, size_t) noexcept { release(block, BlockForm::Array); }
void operator delete(void* block, const nothrow_t&) noexcept { release(block, BlockForm::Object); }
void operator delete[](void* block, const nothrow_t&) noexcept { release(block, BlockForm::Array); }
void operator delete(void* block, align_val_t to) noexcept { release(block, BlockForm::Object, size_t(to)); }
void operator delete[](void* block, align_val_t to) noexcept { release(block, BlockForm::Array, size_t(to)); }
void operator delete(void* block, size_t, align_val_t to) noexcept { release(block, BlockForm::Object, size_t(to)); }
void operator delete[](void* block, size_t, align_val_t to) noexcept { release(block, BlockForm::Array, size_t(to)); }
void operator delete(void* block, align_val_t to, const nothrow_t&) noexcept {
  release(block, BlockForm::Object, size_t(to));
}
void operator delete[](void* block, align_val_t to, const nothrow_t&) noexcept {
  release(block, BlockForm::Array, size_t(to));
}

/// Not inlined, so that a block whose header is read cannot become a local, which has none.
[[gnu::noinline, clang::disable_sanitizer_instrumentation]] static size_t sizeOfBlock(void* block) {
  return rhizome::device::headerOf(block).size;
}

extern "C" {

void* malloc(size_t size) noexcept { return allocate(size, BlockForm::Malloc); }
void* aligned_alloc(size_t alignment, size_t size) noexcept { return allocate(size, BlockForm::Malloc, alignment); }
void* memalign(size_t alignment, size_t size) noexcept { return aligned_alloc(alignment, size); }
void free(void* block) noexcept { release(block, BlockForm::Malloc); }

int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  if (alignment < sizeof(void*) || (alignment & (alignment - 1)) != 0) return EINVAL;
  *block = aligned_alloc(alignment, size);
  return 0;
}

void* calloc(size_t count, size_t each) noexcept {
  size_t size = 0;
  return __builtin_mul_overflow(count, each, &size) ? nullptr : __builtin_memset(malloc(size), 0, size);
}

void* realloc(void* old, size_t size) noexcept {
  void* block = malloc(size);
  if (old) __builtin_memcpy(block, old, std::min(size, sizeOfBlock(old)));
  free(old);
  return block;
}

}  // extern "C"
