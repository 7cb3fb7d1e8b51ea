// Compares aliasing: if two paths lead to overlapping memory in one graph, they must overlap alike in the other.
#pragma once

#include <vector>

#include "runtime/types/plan.hpp"

namespace rhizome::runtime {

/// Bytes of the expected graph, and the bytes of the actual graph that the same path leads to.
struct Pairing {
  Address expected;
  Address actual;
  std::uint64_t size;
  Address from;  ///< With `parent`, as in the expected `Region`.
  std::uint32_t parent;
};

struct SharingDifference {
  std::uint32_t earlier;  ///< Indices of pairings.
  std::uint32_t later;
  bool overlapInExpected;  ///< Otherwise they overlap in the actual graph.
};

/// At most one for each later pairing, in their order. `displaced` are equal strings whose characters are inline on
/// one side only; pointers into those count as no difference.
std::vector<SharingDifference> findSharingDifferences(std::vector<Pairing>& pairings, std::vector<Pairing> displaced);

}  // namespace rhizome::runtime
