// Runs the destructors of the objects that a program has added to a copy of a graph.
#pragma once

#include <unordered_map>

#include "runtime/support/page_table.hpp"
#include "runtime/traverse/teardown.hpp"

namespace rhizome::runtime {

class AddedObjects {
 public:
  /// The slots of each object that is destroyed go into `finishedSlots`, by `Rule::id`.
  AddedObjects(const Plans& ownedOnly, const Provenance& provenance, AddressSet& finishedSlots)
      : plans_(ownedOnly), provenance_(provenance), finishedSlots_(finishedSlots) {}

  /// Whether an object may have a part with a destructor of the user's, other than in its slots.
  bool mayBeIn(const Plan& plan);
  /// Destroys the object if it was added, and otherwise those of its parts that were.
  void destroyIn(const Plan& plan, Address object);

 private:
  /// Returns false if the program has no destructor for it.
  bool destroy(const Plan& plan, Address object) const;

  const Plans& plans_;
  const Provenance& provenance_;
  AddressSet& finishedSlots_;
  std::vector<std::optional<bool>> mayBeIn_;  ///< By `Plan::id`.
};

}  // namespace rhizome::runtime
