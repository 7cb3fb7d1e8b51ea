// Which parts of a graph a launch must guard: those that an indexed pointer may leave, because they are not known to
// be a whole allocation ("format/heap.hpp").
#pragma once

#include "format/heap.hpp"
#include "runtime/marshal/placement.hpp"

namespace rhizome::runtime {

/// Whether a segment is all of a block, a variable or a kernel object.
bool isWholeAllocation(const Segment& segment);

/// `unbounded` is as in `Traversal`.
std::vector<format::GuardedRange> guardedRanges(const Layout& layout, const Placement& placement,
                                                std::span<const Address> unbounded);

}  // namespace rhizome::runtime
