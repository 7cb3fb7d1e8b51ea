// Chooses between the arena and the work-item's own heap.
#include "stdlib-cl/allocator.hpp"

namespace rhizome::device {

[[gnu::noinline]] void* allocate(std::size_t size, BlockForm form, std::size_t alignment, BlockScope scope) noexcept {
  if (scope == BlockScope::Item) return allocateForItem(size, alignment);
  return allocateIn(*sharedArena(), size, form, alignment);
}

[[gnu::noinline]] void release(void* block, BlockForm form, std::size_t alignment, BlockScope scope) noexcept {
  if (scope == BlockScope::Item || (scope == BlockScope::Either && isInItemMemory(block))) return releaseForItem(block);
  releaseInArena(*sharedArena(), block, form, alignment);
}

}  // namespace rhizome::device
