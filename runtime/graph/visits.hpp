// What a walk has met so far, so that it ends on cycles and never takes the end of an array for an object.
#pragma once

#include "runtime/graph/page_table.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {

class Visits {
 public:
  /// `visited` is the walk's growing list of regions.
  explicit Visits(const std::vector<Region>& visited) : visited_(visited) {}

  /// Whether a slot is new. It may lie in several regions, but is followed once.
  bool claim(Address slot, const Rule& rule) { return slots_.insert(slot, rule.id()); }

  /// Whether a pointer leads just past an array, where there is no object.
  bool isEndOfArray(const Region& region) {
    if (region.hold != Hold::Pointee && region.hold != Hold::Interior) return false;
    // Graphs without raw pointers never come here, and so do not pay for the notes.
    for (; noted_ < visited_.size(); ++noted_) note(visited_[noted_]);
    return hasEnds_ && ends_.contains(region.address, region.plan->id) &&
           !objects_.contains(region.address, region.plan->id);
  }

  /// False for an object that several may lead to, if one already has.
  bool isNew(const Region& region) {
    const bool isShared = region.hold == Hold::Pointee || region.hold == Hold::Shared;
    return !isShared || objects_.insert(region.address, region.plan->id);
  }

 private:
  void note(const Region& region) {
    if (region.isBookkeeping || region.plan->typeId == format::none) return;
    if (region.hold == Hold::Storage || (region.isAwakened && region.hold == Hold::View)) {
      ends_.insert(region.end(), region.plan->id);
      hasEnds_ = true;
    }
    if (region.hold == Hold::Pointee || (region.plan->isFlat() && region.count != 1)) return;
    for (Address object = region.address; object < region.end(); object += region.plan->size)
      objects_.insert(object, region.plan->id);
  }

  const std::vector<Region>& visited_;
  AddressSet slots_;
  AddressSet objects_;
  AddressSet ends_;
  std::size_t noted_ = 0;
  bool hasEnds_ = false;
};

}  // namespace rhizome::graph
