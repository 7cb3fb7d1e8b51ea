// Frees a copy of a graph as its destructors would, without running any code of the user's.
#pragma once

#include "runtime/graph/blocks.hpp"
#include "runtime/graph/control_block.hpp"
#include "runtime/graph/plans.hpp"

namespace rhizome::graph {

/// References to a control block that no pointer in the graph accounts for.
struct Retainer {
  Address controlBlock = 0;
  format::TypeId type = format::none;
  Counts counts;
};

/// What a copy must give up in the end.
struct Holdings {
  std::vector<Region> objects;  ///< Those that nothing in the graph owns, in the idle view.
  std::vector<Retainer> retainers;
  Blocks blocks;  ///< Where the objects lie.
};

/// Frees what the objects own now, cycles of `shared_ptr` included. What an owner outside still holds lives on.
void tearDown(const Plans& idle, const Memory& memory, Holdings& holdings);

}  // namespace rhizome::graph
