// Forgets the heap blocks that the host has freed, and remembers where that has cost results.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// Drops them, and empties the containers that owned them. It costs nothing unless a watched block was freed.
void sweepFreed(MirrorState& state);

/// Throws `Conflict` if the host reallocated a container in which kernels had left results, and it now lies in `host`.
void refuseStaleArrays(MirrorState& state, AddressRange host = allAddresses);
/// Likewise for what an object owns or views. It is in the whole view.
void refuseStaleArrays(MirrorState& state, const Region& object);
/// Lets the host's elements count, for a push or a forget.
void acceptStaleArrays(MirrorState& state, const Region& object);

}  // namespace rhizome::runtime::mirror
