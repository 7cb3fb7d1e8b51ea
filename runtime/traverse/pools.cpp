#include "runtime/traverse/pools.hpp"

#include "runtime/types/path.hpp"

namespace rhizome::runtime {

AddressRanges pooledBlocksIn(std::span<const Region> regions) {
  AddressRanges blocks;
  for (const Region& region : regions)
    if (region.isPooled) blocks.add(region.bytes());
  return blocks;
}

bool dropRootsInPooledBlocks(std::vector<Region>& roots, std::span<const Region> found) {
  const AddressRanges blocks = pooledBlocksIn(found);
  return !blocks.empty() && 0 != std::erase_if(roots, [&](const Region& root) {
                              return root.isBorrowed() && !root.plan->isFlat() && blocks.contains(root.bytes());
                            });
}

void refuseArraysOverPooledBlocks(const Plans& plans, const Memory& memory, std::span<const Region> found) {
  const AddressRanges blocks = pooledBlocksIn(found);
  if (blocks.empty()) return;
  for (const Region& array : found) {
    if (array.ownership != Ownership::View || !blocks.meets(array.bytes()) || blocks.contains(array.bytes())) continue;
    forEachWordOffset(array, [&](std::uint64_t offset) {
      if (!blocks.contains(array.address + offset)) return;
      Paths(plans, memory, found)
          .refuseHolder(array, CopyError("an allocator uses the same memory for a '" + array.plan->type->name +
                                         "' and for the blocks of containers; use a std::pmr pool"));
    });
  }
}

}  // namespace rhizome::runtime
