// Copies a graph that has its places on the device there, with its pointers translated.
#pragma once

#include "runtime/mirror/upload.hpp"

namespace rhizome::runtime::mirror {

enum class Send : std::uint8_t { WhatIsMissing, Everything };

/// Returns whether any pointer or length that the device had has changed. It takes the graph's packed rows.
bool send(MirrorState& state, PlacedGraph& graph, Send what);

}  // namespace rhizome::runtime::mirror
