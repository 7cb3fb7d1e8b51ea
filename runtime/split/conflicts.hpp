// Finds the places that more than one part changed.
#pragma once

#include "runtime/split/merge.hpp"

namespace rhizome::runtime::split {

/// Leaves no value in the flips of two parts. Refuses one that they changed differently, a container that two changed
/// at all, and a block that one freed and another changed.
void settleConflicts(const ResultList& results);

}  // namespace rhizome::runtime::split
