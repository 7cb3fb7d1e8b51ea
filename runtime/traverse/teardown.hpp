// Frees a copy of a graph as its destructors would, without running any code of the user's but the
// destructors of transient members.
#pragma once

#include <map>

#include "runtime/types/control_block.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// References to a control block that no pointer in the graph accounts for.
struct ExternalOwner {
  Address controlBlock = 0;
  format::TypeId type = format::none;
  Counts counts;
};

/// What a copy of a graph must free or release when it ends.
struct OwnedObjects {
  CopyResource resource;        ///< First, since the rest may give blocks back to it.
  std::vector<Region> objects;  ///< Those that nothing in the graph owns, in the owned-only view.
  std::vector<ExternalOwner> externalOwners;
  Blocks blocks;  ///< Where the objects lie.

  /// How to allocate the copy of a block.
  [[nodiscard]] BlockForm formOfCopy(BlockForm original);
  /// Drops the blocks that something else has freed, and the objects in them. `freed` maps their starts to their ends.
  void forget(const std::map<Address, Address>& freed);
};

/// Frees what the objects own now, cycles of `shared_ptr` included. What an owner outside still holds lives on.
void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned);

}  // namespace rhizome::runtime
