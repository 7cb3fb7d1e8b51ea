// Walks two graphs in step and reports where they differ.
#pragma once

#include <span>

#include "rhizome/report.hpp"
#include "runtime/graph/path.hpp"

namespace rhizome::graph {

/// One of the two graphs.
struct Side {
  const Memory& memory;
  std::span<const Region> roots;
};

/// The roots of the two sides correspond, one to one.
Report compareGraphs(const Plans& plans, const Side& expected, const Side& actual, const Tolerance& tolerance,
                     std::span<const ArrayName> arrayNames = {});

}  // namespace rhizome::graph
