// Asks the dynamic linker which module defines an allocation function.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <span>

#pragma GCC visibility push(hidden)
namespace rhizome::interposer {

/// The base of the executable or shared library that holds `address`.
inline const void* moduleOf(const void* address) {
  Dl_info info;
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

inline const void* thisModule() {
  static const char anchor = 0;
  return moduleOf(&anchor);
}

/// Whether a search of `scope`, a handle for `dlsym`, finds each of `symbols` in this module.
inline bool definesFirst(void* scope, std::span<const char* const> symbols) {
  return std::ranges::all_of(symbols, [&](const char* name) { return moduleOf(dlsym(scope, name)) == thisModule(); });
}

/// A linker name as a template argument.
template <std::size_t length>
struct Symbol {
  constexpr Symbol(const char (&text)[length]) { std::copy_n(text, length, name); }
  char name[length];
};

/// The next definition in the dynamic linker's search order, or null.
template <Symbol symbol, class Function>
Function* next() {
  static std::atomic<Function*> found;
  if (!found.load(std::memory_order_relaxed)) [[unlikely]]
    found = reinterpret_cast<Function*>(dlsym(RTLD_NEXT, symbol.name));
  return found.load(std::memory_order_relaxed);
}

// Weak, and so null unless the link added the file that defines them.

/// The allocator's own `malloc` and `free`, which note nothing. Valid after `findNextMalloc`.
[[gnu::weak]] extern void* (*nextMalloc)(std::size_t) noexcept;
[[gnu::weak]] extern void (*nextFree)(void*) noexcept;
[[gnu::weak]] void findNextMalloc() noexcept;

/// Whether this module's `operator new` notes its blocks, whatever `malloc` does.
[[gnu::weak]] bool operatorsNoteBlocks() noexcept;

}  // namespace rhizome::interposer
#pragma GCC visibility pop

/// Marks a definition that interposes the allocator's. It is weak so that it never clashes with the program's own.
#define RHIZOME_INTERPOSED [[gnu::weak, gnu::visibility("default")]]
