// The way into a mirror: what a launch finds that is not held yet, and what the user pushes.
#pragma once

#include "runtime/graph/layout.hpp"
#include "runtime/mirror/store.hpp"

namespace rhizome::mirror {

/// A graph on the host, and where it now lies on the device.
struct Arrival {
  graph::Layout layout;
  std::vector<Resident*> homes;  ///< By segment; null for one without bytes.
  std::vector<bool> isNew;       ///< By segment: none of it was held before.
};

/// Sends what `roots` reach and the mirror lacks. What the host has changed in held objects stays unseen.
Arrival admit(Store& store, std::span<const graph::Region> roots);

/// Makes held regions, and what they reach, the same on the device as on the host. If it throws a `GraphError`, the
/// mirror is unchanged.
void push(Store& store, std::span<const graph::Region> entries);

}  // namespace rhizome::mirror
