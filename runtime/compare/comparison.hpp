// Traverses two graphs side by side, and reports where they differ.
#pragma once

#include <span>

#include "rhizome/report.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {

/// One of the two graphs.
struct Side {
  const Memory& memory;
  std::span<const Region> roots;
};

struct ComparisonSetup {
  Tolerance tolerance;
  std::span<const ArrayName> arrayNames = {};
  /// Told of each pair of places that raw pointers or views lead to.
  std::function<void(const Region& expected, const Region& actual)> onBorrowed = {};
};

/// The roots of the two sides correspond, one to one.
Report compareGraphs(const Plans& plans, const Side& expected, const Side& actual, const ComparisonSetup& setup);

}  // namespace rhizome::runtime
