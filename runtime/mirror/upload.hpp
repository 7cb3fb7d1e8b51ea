// The way into a mirror: what a launch finds that is not held yet, and what the user pushes.
#pragma once

#include "runtime/marshal/graph_layout.hpp"
#include "runtime/mirror/state.hpp"

namespace rhizome::runtime::mirror {

inline constexpr const char* bufferIsHeld =
    "the buffer of its memory resource is part of another object on the mirror; keep the buffer out of what kernels "
    "reach";

/// A graph on the host, and where it now lies on the device.
struct PlacedGraph : GraphLayout {
  using GraphLayout::GraphLayout;

  std::vector<Resident*> homes;  ///< By segment; null for one without bytes.
  std::vector<bool> isNew;       ///< By segment: none of it was held before.
};

/// Sends what `roots` reach and the mirror lacks. What the host has changed in held objects stays unseen,
/// unless they are variables. If it throws `Conflict`, nothing was sent.
/// `isAlgorithm` says that the first root is an algorithm's kernel. `widen` is called once the view knows the
/// targets in the graph. If it returns other roots, the search starts again from those.
PlacedGraph admit(MirrorState& state, std::span<const Region> roots, bool isAlgorithm = false,
                  const std::function<std::optional<std::span<const Region>>()>& widen = {});

/// Makes held regions, and what they reach, the same on the device as on the host. If it throws a `GraphError`, the
/// mirror is unchanged.
void push(MirrorState& state, std::span<const Region> entries);

/// The two steps of those. This one fills in `homes` and `isNew`. The bytes that were not held before are left unsent.
void place(MirrorState& state, PlacedGraph& graph);

enum class Send : std::uint8_t { WhatIsMissing, Everything };

/// Returns whether any pointer or length that the device had has changed. It takes the graph's packed rows.
bool send(MirrorState& state, PlacedGraph& graph, Send what);

/// As in "runtime/marshal/byte_storage.hpp". `homes` are the residents of the segments, if the caller has them.
void refuseHostObjectsInBytes(MirrorState& state, const Layout& layout, std::span<Resident* const> homes = {});

}  // namespace rhizome::runtime::mirror
