// Every `operator new` and `operator delete`. Each forwards to the next definition, and notes the block.
#include <cstdlib>
#include <cstring>
#include <new>

#include "format/allocator_symbols.hpp"
#include "interposer/notes.hpp"
#include "interposer/symbols.hpp"

namespace rhizome::interposer {
namespace {

/// Which implementation of the operators these forward to.
enum class Provider : std::uint8_t {
  Unknown,
  /// libstdc++'s, which call this module's `malloc`. They are bypassed, which offsets much of the cost of recording.
  Library,
  /// Those of the allocator, such as jemalloc, or libstdc++'s over the program's `malloc`. Their blocks are whole.
  Allocator,
  /// Some other replacement, which may hand out parts of blocks. Only what it takes from `malloc` is noted.
  Other,
};

std::atomic<Provider> knownProvider;

/// Memcheck replaces libstdc++'s operators in place, and reports a block of theirs that goes to `free`.
bool isUnderMemcheck() {
  const char* const preloaded = std::getenv("LD_PRELOAD");
  return preloaded && std::strstr(preloaded, "vgpreload_memcheck");
}

Provider findProvider() {
  if (findNextMalloc) findNextMalloc();
  if (!definesFirst(RTLD_DEFAULT, format::newSymbols) || !definesFirst(RTLD_DEFAULT, format::deleteSymbols))
    return Provider::Other;
  const void* const library = moduleOf(dlsym(RTLD_NEXT, "_ZSt15get_new_handlerv"));
  const void* const allocator = moduleOf(dlsym(RTLD_NEXT, "malloc"));
  bool isAllLibrary = true;
  for (const std::span<const char* const> symbols :
       {std::span<const char* const>(format::newSymbols), std::span<const char* const>(format::deleteSymbols)}) {
    for (const char* name : symbols) {
      const void* const module = moduleOf(dlsym(RTLD_NEXT, name));
      if (module != library && module != allocator) return Provider::Other;
      isAllLibrary &= module == library;
    }
  }
  const bool ownsMalloc = findNextMalloc && definesFirst(RTLD_DEFAULT, format::mallocSymbols);
  return isAllLibrary && ownsMalloc && !isUnderMemcheck() ? Provider::Library : Provider::Allocator;
}

Provider provider() {
  if (knownProvider.load(std::memory_order_acquire) == Provider::Unknown) [[unlikely]]
    knownProvider = findProvider();
  return knownProvider.load(std::memory_order_relaxed);
}

/// The size to pass to the next operators. A sized `delete` must pass the same as `new` did.
std::size_t requested(std::size_t size) { return provider() == Provider::Allocator ? std::max(size + 1, size) : size; }
template <class Tag>
Tag requested(const Tag& tag) {
  return tag;
}

bool skipsNext() { return knownProvider.load(std::memory_order_acquire) == Provider::Library; }

template <Symbol symbol, Form form, class... More>
[[gnu::noinline]] void* forwardNew(std::size_t size, More... more) {
  const bool isWhole = provider() != Provider::Other;
  void* const block = next<symbol, void*(std::size_t, More...)>()(requested(size), more...);
  if (isWhole) return note(block, size, form);
  if (tableInUse) tableInUse->setForm(addressOf(block), size, form);
  return block;
}

/// If `malloc` fails, the next definition calls the new-handler or throws.
template <Symbol symbol, Form form>
void* allocate(std::size_t size) {
  if (skipsNext()) [[likely]]
    if (void* const block = nextMalloc(padded(size))) [[likely]]
      return note(block, size, form);
  return forwardNew<symbol, form>(size);
}

template <Symbol symbol, Form form, class... More>
void* forwardAlignedNew(std::size_t size, std::align_val_t alignment, More... more) {
  return withAlignment(forwardNew<symbol, form, std::align_val_t, More...>(size, alignment, more...),
                       static_cast<std::size_t>(alignment));
}

template <Symbol symbol, class... More>
[[gnu::noinline]] void forwardDelete(void* block, More... more) noexcept {
  if (provider() != Provider::Other && !forgetUnlessWatched(block)) forget(block);
  next<symbol, void(void*, More...) noexcept>()(block, requested(more)...);
}

template <Symbol symbol, class... More>
void deallocate(void* block, More... more) noexcept {
  if (skipsNext() && forgetUnlessWatched(block)) [[likely]]
    return nextFree(block);
  forwardDelete<symbol, More...>(block, more...);
}

using Alignment = std::align_val_t;
using Nothrow = const std::nothrow_t&;

}  // namespace

bool operatorsNoteBlocks() noexcept { return provider() != Provider::Other; }

}  // namespace rhizome::interposer

using namespace rhizome::interposer;

RHIZOME_INTERPOSED void* operator new(std::size_t size) { return allocate<"_Znwm", Form::Object>(size); }
RHIZOME_INTERPOSED void* operator new[](std::size_t size) { return allocate<"_Znam", Form::Array>(size); }
RHIZOME_INTERPOSED void* operator new(std::size_t size, Nothrow tag) noexcept {
  return forwardNew<"_ZnwmRKSt9nothrow_t", Form::Object, Nothrow>(size, tag);
}
RHIZOME_INTERPOSED void* operator new[](std::size_t size, Nothrow tag) noexcept {
  return forwardNew<"_ZnamRKSt9nothrow_t", Form::Array, Nothrow>(size, tag);
}
RHIZOME_INTERPOSED void* operator new(std::size_t size, Alignment alignment) {
  return forwardAlignedNew<"_ZnwmSt11align_val_t", Form::Object>(size, alignment);
}
RHIZOME_INTERPOSED void* operator new[](std::size_t size, Alignment alignment) {
  return forwardAlignedNew<"_ZnamSt11align_val_t", Form::Array>(size, alignment);
}
RHIZOME_INTERPOSED void* operator new(std::size_t size, Alignment alignment, Nothrow tag) noexcept {
  return forwardAlignedNew<"_ZnwmSt11align_val_tRKSt9nothrow_t", Form::Object, Nothrow>(size, alignment, tag);
}
RHIZOME_INTERPOSED void* operator new[](std::size_t size, Alignment alignment, Nothrow tag) noexcept {
  return forwardAlignedNew<"_ZnamSt11align_val_tRKSt9nothrow_t", Form::Array, Nothrow>(size, alignment, tag);
}

RHIZOME_INTERPOSED void operator delete(void* block) noexcept { deallocate<"_ZdlPv">(block); }
RHIZOME_INTERPOSED void operator delete[](void* block) noexcept { deallocate<"_ZdaPv">(block); }
RHIZOME_INTERPOSED void operator delete(void* block, std::size_t size) noexcept { deallocate<"_ZdlPvm">(block, size); }
RHIZOME_INTERPOSED void operator delete[](void* block, std::size_t size) noexcept {
  deallocate<"_ZdaPvm">(block, size);
}
RHIZOME_INTERPOSED void operator delete(void* block, Nothrow tag) noexcept {
  deallocate<"_ZdlPvRKSt9nothrow_t", Nothrow>(block, tag);
}
RHIZOME_INTERPOSED void operator delete[](void* block, Nothrow tag) noexcept {
  deallocate<"_ZdaPvRKSt9nothrow_t", Nothrow>(block, tag);
}
RHIZOME_INTERPOSED void operator delete(void* block, Alignment alignment) noexcept {
  deallocate<"_ZdlPvSt11align_val_t">(block, alignment);
}
RHIZOME_INTERPOSED void operator delete[](void* block, Alignment alignment) noexcept {
  deallocate<"_ZdaPvSt11align_val_t">(block, alignment);
}
RHIZOME_INTERPOSED void operator delete(void* block, std::size_t size, Alignment alignment) noexcept {
  deallocate<"_ZdlPvmSt11align_val_t">(block, size, alignment);
}
RHIZOME_INTERPOSED void operator delete[](void* block, std::size_t size, Alignment alignment) noexcept {
  deallocate<"_ZdaPvmSt11align_val_t">(block, size, alignment);
}
RHIZOME_INTERPOSED void operator delete(void* block, Alignment alignment, Nothrow tag) noexcept {
  deallocate<"_ZdlPvSt11align_val_tRKSt9nothrow_t", Alignment, Nothrow>(block, alignment, tag);
}
RHIZOME_INTERPOSED void operator delete[](void* block, Alignment alignment, Nothrow tag) noexcept {
  deallocate<"_ZdaPvSt11align_val_tRKSt9nothrow_t", Alignment, Nothrow>(block, alignment, tag);
}
