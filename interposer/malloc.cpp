// The C library's allocation functions. Each forwards to the next definition, and notes the block.
#include <malloc.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "interposer/notes.hpp"
#include "interposer/symbols.hpp"

namespace rhizome::interposer {
namespace {

/// The initial value of each pointer to a next definition. It resolves them on first use, since `malloc` is called
/// before any constructor.
template <auto& next, class... Arguments>
auto findAndCall(Arguments... arguments) noexcept {
  findNextMalloc();
  return next(arguments...);
}

void* (*nextCalloc)(std::size_t, std::size_t);
void* (*nextRealloc)(void*, std::size_t);
void* (*nextAlignedAlloc)(std::size_t, std::size_t);
void* (*nextMemalign)(std::size_t, std::size_t);
int (*nextPosixMemalign)(void**, std::size_t, std::size_t);
void* (*nextValloc)(std::size_t);
void* (*nextPvalloc)(std::size_t);

template <class Function>
void find(Function*& next, const char* name) {
  next = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

[[gnu::noinline]] void freeWatched(void* block) noexcept {
  forget(block);
  nextFree(block);
}

/// Moves the block, so that its watcher is told only on success, and yet before the address can be used again.
void* reallocateWatched(void* block, std::size_t size) {
  const std::size_t oldSize = table.sizeAt(addressOf(block), table.markAt(addressOf(block)));
  void* const moved = note(nextMalloc(padded(size)), size, Form::Malloc);
  if (!moved) return nullptr;
  std::memcpy(moved, block, std::min(size, std::max(oldSize, malloc_usable_size(block))));
  freeWatched(block);
  return moved;
}

}  // namespace

void* (*nextMalloc)(std::size_t) noexcept = findAndCall<nextMalloc, std::size_t>;
void (*nextFree)(void*) noexcept = findAndCall<nextFree, void*>;

// Resolves all of them on the first call of any. No second thread exists yet, since creating one allocates. A later
// `dlsym` might free the text of an earlier error, and so re-enter this code.
void findNextMalloc() noexcept {
  if (nextPvalloc) [[likely]]
    return;
  find(nextMalloc, "malloc");
  find(nextFree, "free");
  find(nextCalloc, "calloc");
  find(nextRealloc, "realloc");
  find(nextAlignedAlloc, "aligned_alloc");
  find(nextMemalign, "memalign");
  find(nextPosixMemalign, "posix_memalign");
  find(nextValloc, "valloc");
  find(nextPvalloc, "pvalloc");
  if (moduleOf(reinterpret_cast<void*>(nextMalloc)) != moduleOf(dlsym(RTLD_NEXT, "gnu_get_libc_version"))) padding = 1;
  // Another module's interposer comes first, so this table would never be read.
  if (moduleOf(dlsym(RTLD_DEFAULT, "malloc")) != thisModule()) table.isAbandoned = true;
}

}  // namespace rhizome::interposer

using namespace rhizome::interposer;

extern "C" {

RHIZOME_INTERPOSED void* malloc(std::size_t size) noexcept {
  return note(nextMalloc(padded(size)), size, Form::Malloc);
}

RHIZOME_INTERPOSED void free(void* block) noexcept {
  return forgetUnlessWatched(block) ? nextFree(block) : freeWatched(block);
}

RHIZOME_INTERPOSED void* calloc(std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes)) bytes = SIZE_MAX;
  return note(findAndCall<nextCalloc>(1UL, padded(bytes)), bytes, Form::Malloc);
}

RHIZOME_INTERPOSED void* realloc(void* block, std::size_t size) noexcept {
  if ((table.markAt(addressOf(block)) & HeapTable::watchedFlag) != 0 && size != 0)
    return reallocateWatched(block, size);
  return noteResized(block, size, [&] { return findAndCall<nextRealloc>(block, size == 0 ? 0 : padded(size)); });
}

RHIZOME_INTERPOSED void* reallocarray(void* block, std::size_t count, std::size_t size) noexcept {
  std::size_t bytes = 0;
  if (!__builtin_mul_overflow(count, size, &bytes)) return realloc(block, bytes);
  errno = ENOMEM;
  return nullptr;
}

RHIZOME_INTERPOSED void* aligned_alloc(std::size_t alignment, std::size_t size) noexcept {
  return withAlignment(note(findAndCall<nextAlignedAlloc>(alignment, padded(size)), size, Form::Malloc), alignment);
}

RHIZOME_INTERPOSED void* memalign(std::size_t alignment, std::size_t size) noexcept {
  return withAlignment(note(findAndCall<nextMemalign>(alignment, padded(size)), size, Form::Malloc), alignment);
}

RHIZOME_INTERPOSED int posix_memalign(void** block, std::size_t alignment, std::size_t size) noexcept {
  const int error = findAndCall<nextPosixMemalign>(block, alignment, padded(size));
  if (error == 0) withAlignment(note(*block, size, Form::Malloc), alignment);
  return error;
}

RHIZOME_INTERPOSED void* valloc(std::size_t size) noexcept {
  return note(findAndCall<nextValloc>(padded(size)), size, Form::Malloc);
}

RHIZOME_INTERPOSED void* pvalloc(std::size_t size) noexcept {
  const std::size_t page = getpagesize();
  return note(findAndCall<nextPvalloc>(size), (size + page - 1) / page * page, Form::Malloc);
}

// Libraries call these three on blocks from `malloc` wherever they find them defined. A size is only a hint.

RHIZOME_INTERPOSED void free_sized(void* block, std::size_t) noexcept { free(block); }

RHIZOME_INTERPOSED void free_aligned_sized(void* block, std::size_t, std::size_t) noexcept { free(block); }

RHIZOME_INTERPOSED void sdallocx(void* block, std::size_t, int) noexcept { free(block); }

}  // extern "C"
