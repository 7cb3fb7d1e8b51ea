// Lines up the elements of two containers whose order says nothing, so that they can be compared in pairs.
#pragma once

#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

/// The nodes of one container.
struct Nodes {
  const Memory& memory;
  std::span<Region> regions;
  /// For a container that is keyed by address: gives the places that correspond in the two graphs the same number.
  /// Where it gives none, a pointer is known by the value that it leads to.
  std::function<std::optional<Address>(Address)> identify = {};
};

/// Reorders both: first the elements that are equal, then those with equal keys, then the rest.
void matchElements(Rule::Shape shape, const Nodes& left, const Nodes& right);

}  // namespace rhizome::runtime
