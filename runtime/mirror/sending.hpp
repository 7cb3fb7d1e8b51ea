// Copies a graph that has its places on the device there, with its pointers translated.
#pragma once

#include "runtime/mirror/intake.hpp"

namespace rhizome::mirror {

enum class Send : std::uint8_t { WhatIsMissing, Everything };

/// Returns whether any pointer or length that the device had has changed.
bool send(Store& store, const Arrival& arrival, Send what);

}  // namespace rhizome::mirror
