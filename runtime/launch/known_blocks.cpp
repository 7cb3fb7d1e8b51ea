#include "runtime/launch/known_blocks.hpp"

namespace rhizome::runtime {

std::vector<KnownBlock> knownBlocksOf(const Snapshot& snapshot) {
  std::vector<KnownBlock> blocks;
  if (!snapshot.plans().program()->isSanitized) return blocks;
  const Writes& writes = snapshot.accesses().writes;
  for (const std::uint32_t index : snapshot.placement().order()) {
    const Segment& segment = snapshot.layout().segments()[index];
    if (segment.ownership == Ownership::Constant) continue;
    // Only a kernel that changes pointers can grow a container into its spare capacity.
    const bool isCapacityUnused = segment.ownership == Ownership::Storage && !writes.isAnywhere;
    blocks.push_back(
        {AddressRange::of(snapshot.placement().addressOf(index), isCapacityUnused ? segment.used : segment.size),
         writes.mayChange(index) ? KnownBlock::Use::Shared : KnownBlock::Use::ReadOnly, isBlock(segment.ownership)});
  }
  return blocks;
}

}  // namespace rhizome::runtime
