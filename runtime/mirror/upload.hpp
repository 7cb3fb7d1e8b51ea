// The way into a mirror: what a launch finds that is not held yet, and what the user pushes.
#pragma once

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

/// A graph on the host, and where it now lies on the device.
struct PlacedGraph : GraphLayout {
  using GraphLayout::GraphLayout;

  std::vector<Resident*> homes;  ///< By segment; null for one without bytes.
  std::vector<bool> isNew;       ///< By segment: none of it was held before.
};

/// Sends what `roots` reach and the mirror lacks. What the host has changed in held objects stays unseen.
PlacedGraph admit(MirrorState& state, std::span<const Region> roots);

/// Makes held regions, and what they reach, the same on the device as on the host. If it throws a `GraphError`, the
/// mirror is unchanged.
void push(MirrorState& state, std::span<const Region> entries);

}  // namespace rhizome::runtime::mirror
