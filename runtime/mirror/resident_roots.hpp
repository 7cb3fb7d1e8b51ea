// Finds where an object that the user names meets what a mirror holds. The object itself need not be held: a vector
// is not, when kernels have only a span of it.
#pragma once

#include "runtime/mirror/packing.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime::mirror {

/// The entries of a push or a pull: the held regions in `object`, and the first held ones on each path from it. They
/// are the host's, in the mirror's view. `object` is in the whole view. Elements that its containers no longer have are
/// given up first.
std::vector<Region> heldRegionsOf(MirrorState& state, const Region& object);

/// The host memory that would go if `object` were destroyed, and the held regions that lead to the same on the device.
struct ResidentRoots {
  AddressRanges memory;
  std::vector<Region> regions;
  std::map<Address, const Rule*> containers;  ///< Those that are not held, although some of their blocks are.
};

ResidentRoots residentRootsOf(MirrorState& state, Packing& packing, const Region& object);

/// The host's control blocks that no owner outside `object` leads to, cycles included. `object` is in the whole view.
std::set<Address> soleSharesOf(MirrorState& state, const Region& object);

}  // namespace rhizome::runtime::mirror
