// Frees a copy of a graph as its destructors would, without running any code of the user's but the destructors of
// transient members and of objects that were added to it.
#pragma once

#include <map>

#include "runtime/types/control_block.hpp"
#include "runtime/types/library_objects.hpp"
#include "runtime/types/plans.hpp"

namespace rhizome::runtime {

/// References to a control block that no pointer in the graph accounts for.
struct ExternalOwner {
  Address controlBlock = 0;  ///< An entry without one stands for nothing.
  Counts counts;
};

/// What a copy of a graph must free or release when it ends.
struct OwnedObjects {
  CopyResource resource;        ///< First, since the rest may give blocks back to it.
  std::vector<Region> objects;  ///< Those that nothing in the graph owns, in the owned-only view.
  PooledVector<ExternalOwner> externalOwners;
  Blocks blocks;  ///< Where the objects lie.

  /// How to allocate the copy of a block.
  [[nodiscard]] BlockForm formOfCopy(BlockForm original);
  /// Drops the blocks that something else has freed, and the objects in them. `freed` maps their starts to their ends.
  void forget(const std::map<Address, Address>& freed);
};

/// Says what the program has done to a copy. With it, `OwnedObjects::externalOwners` must have every control block of
/// the copy, and the `Region::from` of each of its objects must be the start of its block.
class Provenance {
 public:
  virtual ~Provenance() = default;
  /// Whether a constructor made this object, whose class has a destructor of the user's.
  [[nodiscard]] virtual bool isAdded(Address object, format::TypeId type) const = 0;
  /// Whether the program has freed one of `OwnedObjects::blocks`.
  [[nodiscard]] virtual bool isFreed(Address block) const = 0;
};

/// Frees what the objects own now, cycles of `shared_ptr` included. What an owner outside still holds lives on.
void tearDown(const Plans& ownedOnly, const Memory& memory, OwnedObjects& owned,
              const Provenance* provenance = nullptr);

}  // namespace rhizome::runtime
