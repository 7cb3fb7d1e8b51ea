// Takes things out of a mirror, or moves them within it, and mends the device's pointers to them.
#pragma once

#include <set>

#include "runtime/mirror/store.hpp"

namespace rhizome::mirror {

/// What some held objects own on the device.
struct Belongings {
  Belongings() = default;
  /// `roots` have the device's addresses. Shared objects are left out, unless they are among them.
  Belongings(Store& store, std::span<const graph::Region> roots);

  std::set<Resident*> residents;
  std::vector<Interval> madeBlocks;
  std::map<Address, graph::Counts> shares;  ///< By the device address of their control block.
};

/// Drops them. Pointers to them become unsent, so that a launch that needs one takes the host's.
void release(Store& store, const Belongings& belongings);

struct Move {
  Resident* resident;
  std::uint64_t distance;
};

/// Copies residents to other places on the device, and removes them from the ledger.
void relocate(Store& store, std::span<const Move> moves);

/// Drops the shared objects that have died on the host.
void sweepExpired(Store& store);

/// Drops the watched blocks that the host has freed.
void sweepFreed(Store& store);

/// `object` is in the whole view.
void forget(Store& store, const graph::Region& object);

}  // namespace rhizome::mirror
