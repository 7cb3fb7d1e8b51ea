// Lines up the elements of two unordered containers, so that they can be compared in pairs.
#pragma once

#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

/// The nodes of one container.
struct Nodes {
  const Memory& memory;
  std::span<Region> regions;
};

/// Reorders both: first the elements that are equal, then those with equal keys, then the rest.
void matchElements(Rule::Shape shape, const Nodes& left, const Nodes& right);

}  // namespace rhizome::runtime
