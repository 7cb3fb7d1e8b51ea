// Installs the allocation hooks of AddressSanitizer or ThreadSanitizer, if the process has one of them.
#include "interposer/sanitizers.hpp"

#include <dlfcn.h>

#include "interposer/notes.hpp"

extern "C" {
[[gnu::weak, gnu::visibility("default")]] void __asan_init();
[[gnu::weak, gnu::visibility("default")]] void __tsan_init();
[[gnu::weak, gnu::visibility("default")]] int __sanitizer_install_malloc_and_free_hooks(
    void (*onAllocation)(const void*, std::size_t), void (*onFree)(const void*));
}

namespace rhizome::interposer {
namespace {

/// Three bits of the header hold the logarithm of a quarter of it. Their largest value stands for all that are larger.
std::size_t requestedAlignment(const void* block, unsigned code) {
  constexpr unsigned largestCode = 7;
  constexpr std::size_t pageBytes = 4096;
  return std::size_t{1} << (code < largestCode ? code + 2 : std::countr_zero(addressOf(block) | pageBytes));
}

/// The hook is not told the form or the alignment, but the header that AddressSanitizer puts before each block has
/// them.
void noteForAddressSanitizer(const void* block, std::size_t size) {
  constexpr std::size_t headerBytes = 16;
  constexpr std::uint8_t allocatedState = 2;
  constexpr Form forms[] = {Form::Malloc, Form::Object, Form::Array};
  const std::uint8_t* const header = static_cast<const std::uint8_t*>(block) - headerBytes;
  const unsigned type = header[1] % 4;
  if (header[0] == allocatedState && type != 0)
    withAlignment(note(const_cast<void*>(block), size, forms[type - 1]), requestedAlignment(block, header[1] / 16 % 8));
  else
    table.isAbandoned = true;
}

/// ThreadSanitizer calls no hook for what the dynamic linker frees, so old marks may lie within a new block.
void noteForThreadSanitizer(const void* block, std::size_t size) {
  if (!block) return;
  for (std::uint64_t offset = 0; offset < size; offset += HeapTable::shadowedBytes)
    if (table.markAt(addressOf(block) + offset) != 0) forget(static_cast<const std::byte*>(block) + offset);
  note(const_cast<void*>(block), size, Form::Malloc);
}

}  // namespace

bool hookSanitizer() noexcept {
  if (!__sanitizer_install_malloc_and_free_hooks || (!__asan_init && !__tsan_init)) return false;
  // A hook cannot be removed, so a shared library that holds one must stay loaded.
  if (Dl_info self; dladdr(&table, &self) != 0 && !dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE))
    dlerror();
  table.isAbandoned = false;
  // ThreadSanitizer leaves no gap between blocks, and does not report the aligned ones.
  table.lacksNeighbours = !__asan_init;
  return __sanitizer_install_malloc_and_free_hooks(__asan_init ? noteForAddressSanitizer : noteForThreadSanitizer,
                                                   forget) != 0;
}

}  // namespace rhizome::interposer
