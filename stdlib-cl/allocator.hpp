// The device's heaps: the arena ("format/arena.hpp"), and each work-item's own ("format/item_memory.hpp").
// The translator knows these functions by name ("translator/analysis/allocator_calls.hpp").
#pragma once

#include "format/item_memory.hpp"
#include "stdlib-cl/device.hpp"

namespace rhizome::device {

using BlockForm = format::BlockHeader::Form;
using format::BlockScope;

format::ArenaHeader* sharedArena() noexcept asm("arg.arena");

// In all of these, `alignment` is 0 unless the block is over-aligned. None returns null: a full heap is a fault, after
// which the host tries again with a larger one.

/// These two choose a heap. The translator overwrites `scope` where it knows better.
[[gnu::malloc, gnu::returns_nonnull]] void* allocate(std::size_t size, BlockForm form, std::size_t alignment = 0,
                                                     BlockScope scope = BlockScope::Shared) noexcept;
void release(void* block, BlockForm form, std::size_t alignment = 0, BlockScope scope = BlockScope::Shared) noexcept;

[[gnu::malloc, gnu::returns_nonnull]] void* allocateInArena(format::ArenaHeader& arena, std::size_t size,
                                                            BlockForm form) noexcept;
[[gnu::malloc, gnu::returns_nonnull]] void* allocateAlignedInArena(format::ArenaHeader& arena, std::size_t size,
                                                                   BlockForm form, std::size_t alignment) noexcept;
/// Takes the host's blocks too.
void releaseInArena(format::ArenaHeader& arena, void* block, BlockForm form, std::size_t alignment) noexcept;

[[gnu::malloc, gnu::returns_nonnull]] void* allocateForItem(std::size_t size, std::size_t alignment) noexcept;
void releaseForItem(void* block) noexcept;
bool isInItemMemory(const void* pointer) noexcept;

[[gnu::always_inline]] inline void* allocateIn(format::ArenaHeader& arena, std::size_t size, BlockForm form,
                                               std::size_t alignment) {
  return alignment == 0 ? allocateInArena(arena, size, form) : allocateAlignedInArena(arena, size, form, alignment);
}

inline format::BlockHeader& headerOf(void* block) { return static_cast<format::BlockHeader*>(block)[-1]; }

[[noreturn, gnu::always_inline]] inline void failAsNotAllocated() {
  rhizomeFault("what was freed had not been allocated");
}

/// Marks a block as freed, and returns what it was.
[[gnu::always_inline]] inline format::BlockHeader::State markFreed(void* block) {
  using enum format::BlockHeader::State;
  const format::BlockHeader::State state = headerOf(block).state;
  if (state == Freed) rhizomeFault("memory was freed twice");
  if (state != Live && state != FromHost) failAsNotAllocated();
  headerOf(block).state = Freed;
  return state;
}

}  // namespace rhizome::device
