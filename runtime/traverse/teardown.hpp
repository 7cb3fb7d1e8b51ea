// Frees a copy of a graph as its destructors would, without running any code of the user's.
#pragma once

#include "runtime/support/host_blocks.hpp"
#include "runtime/types/control_block.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// References to a control block that no pointer in the graph accounts for.
struct Retainer {
  Address controlBlock = 0;
  format::TypeId type = format::none;
  Counts counts;
};

/// What a copy must give up in the end.
struct OwnedObjects {
  std::vector<Region> objects;  ///< Those that nothing in the graph owns, in the idle view.
  std::vector<Retainer> retainers;
  Blocks blocks;  ///< Where the objects lie.
};

/// Frees what the objects own now, cycles of `shared_ptr` included. What an owner outside still holds lives on.
void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned);

}  // namespace rhizome::runtime
