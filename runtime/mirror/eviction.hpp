// Takes things out of a mirror, or moves them within it, and mends the device's pointers to them.
#pragma once

#include "runtime/mirror/packing.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {

/// What some held objects own on the device.
struct OwnedBlocks {
  using Stays = std::function<bool(const Resident& block, Address owner)>;

  OwnedBlocks() = default;
  /// `roots` have the device's addresses. Shared objects are left out, unless they are among them.
  /// So are the blocks for which `stays` is true, given the host's address of their owner, and all beneath them.
  OwnedBlocks(MirrorState& state, Packing& packing, std::span<const Region> roots, const Stays& stays = {});

  ResidentSet residents;
  std::vector<std::shared_ptr<PackedArray>> packed;  ///< Their rows count; their holders do only as `residents`.
  std::vector<AddressRange> kernelBlocks;
  ShareCounts shares;           ///< By the device address of their control block.
  std::vector<Region> staying;  ///< The blocks that stay, and the elements in them, as their owners see them.
};

/// Whether anything on the device, but for its holder, points into the rows of a packed array.
bool hasBorrowedRows(MirrorState& state, const PackedArray& array);

/// Removes them from the mirror. Other pointers to them count as unsent, so a launch that needs one takes the host's.
/// Returns where those lie.
std::vector<AddressRange> release(MirrorState& state, const OwnedBlocks& owned);

struct Move {
  Resident* resident;
  std::uint64_t distance;
};

/// Copies residents to other places on the device, and removes them from the residency map.
void relocate(MirrorState& state, std::span<const Move> moves);

/// Drops the shared objects that have died on the host.
void sweepExpired(MirrorState& state);

/// `object` is in the whole view.
void forget(MirrorState& state, const Region& object);

}  // namespace rhizome::runtime::mirror
