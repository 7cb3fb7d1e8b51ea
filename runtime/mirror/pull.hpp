// The way out of a mirror. All is examined first, so a `GraphError` leaves the host's objects as they were.
#pragma once

#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// Brings back held regions of the host, and what they reach. If kernels have moved memory between these and other
/// objects, it brings back everything, since the host would otherwise own a block twice.
void pull(MirrorState& state, std::span<const Region> entries);

/// Likewise for what the mirror holds of an object in the whole view.
void pullObject(MirrorState& state, const Region& object);

void pullEverything(MirrorState& state);

}  // namespace rhizome::runtime::mirror
