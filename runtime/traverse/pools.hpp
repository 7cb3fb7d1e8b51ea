// Memory that an allocator of the user's hands out in parts has different types at different times. Where a container
// has a block in it, only the container's type counts.
#pragma once

#include "runtime/support/address_ranges.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

AddressRanges pooledBlocksIn(std::span<const Region> regions);

/// Removes the borrowed roots that lie in a pooled block of `found`, such as the entry of a free list that a kernel has
/// since allocated. Returns whether there were any.
bool dropRootsInPooledBlocks(std::vector<Region>& roots, std::span<const Region> found);

/// Throws `GraphError` if an array that a raw pointer brought along has pointers where such a block is.
void refuseArraysOverPooledBlocks(const Plans& plans, const Memory& memory, std::span<const Region> found);

}  // namespace rhizome::runtime
