// Finds the array that an indexed pointer or view leads into, so that all of it can travel. It tries, in this order:
// the arrays that a `rhizome::Arrays` declares, what the graph owns (in unused members too), the heap block or
// variable, and what other pointers borrow. If the bounds stay unknown, the pointer is "unbounded", and a launch must
// check each access through it.
#pragma once

#include <functional>
#include <set>

#include "runtime/support/address_ranges.hpp"
#include "runtime/traverse/array_regions.hpp"
#include "runtime/traverse/node_chains.hpp"
#include "runtime/traverse/pointee_check.hpp"

namespace rhizome::runtime {

class InteriorPointers {
 public:
  /// Gives all that the regions found so far own, in the owned-only view. Each call extends the list of the one before.
  using UnusedTraversal = std::function<std::span<const Region>()>;

  /// `found` is the traversal's growing list of regions.
  InteriorPointers(const Plans& plans, const Regions& found, PointeeCheck& check, UnusedTraversal unused)
      : plans_(plans), found_(found), check_(check), unused_(std::move(unused)) {}

  /// Takes a region that is indexed, or is an `Ownership::Interior`.
  void add(const Region& pointer) {
    (pointer.isNode ? iterators_ : pointer.plan->isFlat() ? flat_ : nested_).push_back(pointer);
  }

  /// What must join the graph next; nothing once it is complete. Call it when all known regions have been visited.
  [[nodiscard]] std::vector<Region> nextRegions();

  /// Of the complete graph: the `Ownership::Interior` pointers that lead into nothing known.
  [[nodiscard]] std::span<const Region> unresolved() const { return unresolved_; }
  [[nodiscard]] std::vector<Address> takeUnbounded() { return std::move(unbounded_); }
  [[nodiscard]] std::vector<SpareElements> takeSpareElements() { return arrays_.takeSpareElements(); }

 private:
  void resolveAll(std::vector<Region>& pointers);
  void resolveIterators();
  /// These return whether they have dealt with the pointer. `byte` is its target, or the byte before an end.
  bool resolve(const Region& pointer);
  bool resolveInPool(const Region& pointer, const std::optional<Allocation>& allocation);
  bool resolveInDeclared(const Region& pointer, const std::optional<Allocation>& allocation);
  bool resolveInOwned(const Region& pointer, Address byte);
  bool resolveInAllocation(const Region& pointer, const Allocation& allocation);
  bool resolveInBorrowed(const Region& pointer, Address byte);
  bool resolveAsEnd(const Region& pointer);

  [[nodiscard]] bool isInPooledBlock(Address address) const {
    return pooled_.contains(address) || pooled_.contains(address - 1);
  }
  [[nodiscard]] bool isInIdlePool(const Region& entry, const Region* outer,
                                  const std::optional<Allocation>& allocation) const;
  bool endsSharedArray(Address address);
  bool endsMemberArray(const Region& pointer, const Region& outer);

  void addElements(const Region& pointer, const Region& outer);
  void addPlainMembers(const Region& pointer, const Region& outer);
  void include(const Region& unused, const Region& pointer);
  void addOnce(const Region& pointer, const Allocation& memory, Elements elements);
  [[nodiscard]] bool isNew(Address start, const Plan& plan, bool isConst);

  void indexFound();
  void indexUnused();

  const Plans& plans_;
  const Regions& found_;
  PointeeCheck& check_;
  UnusedTraversal unused_;

  // Pointers still to resolve. Arrays of plain data lead nowhere, so `flat_` waits until every owner is known.
  std::vector<Region> nested_;
  std::vector<Region> iterators_;  ///< Of node containers.
  std::vector<Region> flat_;
  std::vector<Region> texts_;  ///< Pointers to characters of unknown extent.
  std::vector<Region> unresolved_;
  std::vector<Address> unbounded_;
  std::vector<Region> additions_;
  std::set<std::tuple<Address, const Plan*, bool>> added_;

  RegionIndex owned_;
  RegionIndex borrowed_;
  AddressRanges pooled_;
  bool hasAllocators_ = false;  ///< Some container has another than `std::allocator`.
  RegionIndex unusedBlocks_;
  RegionIndex unusedViews_;
  std::map<format::TypeId, RegionIndex> unusedArrays_;  ///< Of objects that hold pointers.
  std::size_t indexedCount_ = 0;
  std::size_t unusedCount_ = 0;
  std::size_t chainedCount_ = 0;
  NodeChains chains_{plans_, check_.probe()};
  ArrayRegions arrays_{plans_, check_.probe(), borrowed_};
};

}  // namespace rhizome::runtime
