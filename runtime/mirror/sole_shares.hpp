// Finds the shared objects that only one object keeps alive, through any number of `shared_ptr`s.
#pragma once

#include <set>

#include "runtime/mirror/store.hpp"

namespace rhizome::mirror {

/// The host's control blocks that no owner outside `object` leads to, cycles included. `object` is in the whole view.
std::set<Address> soleSharesOf(Store& store, const graph::Region& object);

}  // namespace rhizome::mirror
