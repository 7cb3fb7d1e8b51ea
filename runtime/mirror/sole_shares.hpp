// Finds the shared objects that only one object keeps alive, through any number of `shared_ptr`s.
#pragma once

#include <set>

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// The host's control blocks that no owner outside `object` leads to, cycles included. `object` is in the whole view.
std::set<Address> soleSharesOf(MirrorState& state, const Region& object);

}  // namespace rhizome::runtime::mirror
