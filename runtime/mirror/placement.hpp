// Gives each segment of a graph its resident. Where a segment overlaps others, they move together into a larger one.
#pragma once

#include "runtime/mirror/upload.hpp"

namespace rhizome::runtime::mirror {

/// Fills in `homes` and `isNew`. The bytes that were not held before are left unsent.
void place(MirrorState& state, PlacedGraph& graph);

}  // namespace rhizome::runtime::mirror
