// Two graphs share alike if memory that overlaps in one overlaps in the same way in the other.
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

/// Empties the pairings that lie in one of `displaced`, at the same place on both sides.
void excuse(std::vector<Pairing>& pairings, std::vector<Pairing> displaced);

/// At most one for each later pairing, in their order.
std::vector<SharingDifference> findSharingDifferences(const std::vector<Pairing>& pairings);

}  // namespace rhizome::runtime
