// Merges the values that several parts used atomically.
#pragma once

#include "runtime/split/merge.hpp"

namespace rhizome::runtime::split {

/// Leaves the whole of each sum in the flips of one part. Refuses any other use, but for reading alone.
void mergeSums(const ResultList& results);

}  // namespace rhizome::runtime::split
