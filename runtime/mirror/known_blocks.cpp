#include "runtime/mirror/known_blocks.hpp"

namespace rhizome::runtime::mirror {

std::vector<KnownBlock> knownBlocksOf(MirrorState& state, const CachedLaunch& launch) {
  using enum KnownBlock::Use;
  std::vector<KnownBlock> blocks;
  if (!launch.handle.program->isSanitized) return blocks;
  const bool isTraced = !launch.accesses->summary.writes.isAnywhere;
  const auto add = [&](AddressRange bytes, bool isOwned) {
    const bool mayChange = !isTraced || launch.writes().meets(bytes);
    // Only a kernel that changes pointers can grow a container into its spare capacity.
    if (isTraced) bytes.end -= launch.graph->spareBytesOf(bytes.start);
    blocks.push_back({bytes, mayChange ? Shared : ReadOnly, isOwned});
  };
  for (const Resident* resident : state.residents.listOnDevice()) {
    if (resident->ownership == Ownership::Constant)
      blocks.push_back({resident->onDevice(), ReadOnly});
    else if (state.isFreed(*resident))
      blocks.push_back({resident->onDevice(), Freed});
    else
      add(resident->onDevice(), resident->isBlock());
  }
  for (const KernelBlock& block : state.arenas.liveBlocks())
    add(AddressRange::of(block.address, block.size), /*isOwned=*/true);
  return blocks;
}

}  // namespace rhizome::runtime::mirror
