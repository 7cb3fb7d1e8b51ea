// What a walk has met so far, so that it ends on cycles and never takes the end of an array for an object.
#pragma once

#include <span>

#include "runtime/graph/page_table.hpp"
#include "runtime/graph/rule.hpp"

namespace rhizome::graph {

class Visits {
 public:
  enum class Meeting : std::uint8_t { First, Again, EndOfArray };

  /// Whether a slot is new. It may lie in several regions, but is followed once.
  bool claim(Address slot, const Rule& rule) { return slots_.insert(slot, rule.id()); }

  /// What a region that is not owned amounts to, given the walk's growing list of `visited` regions.
  Meeting meet(const Region& region, std::span<const Region> visited) {
    if (region.hold == Hold::View) return Meeting::First;
    // Graphs without raw pointers never come here, and so do not pay for the notes.
    for (; noted_ < visited.size(); ++noted_) note(visited[noted_]);
    if (ends_.contains(region.address, region.plan->id) && !objects_.contains(region.address, region.plan->id))
      return Meeting::EndOfArray;
    return objects_.insert(region.address, region.plan->id) ? Meeting::First : Meeting::Again;
  }

 private:
  void note(const Region& region) {
    if (region.hold != Hold::Storage) return;
    ends_.insert(region.end(), region.plan->id);
    if (region.plan->isFlat()) return;
    for (Address object = region.address; object < region.end(); object += region.plan->size)
      objects_.insert(object, region.plan->id);
  }

  AddressSet slots_;
  AddressSet objects_;
  AddressSet ends_;
  std::size_t noted_ = 0;
};

}  // namespace rhizome::graph
