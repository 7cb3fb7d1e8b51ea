// What a traversal has visited so far, so that it ends on cycles and never takes the end of an array for an object.
#pragma once

#include "runtime/support/page_table.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

class VisitedSet {
 public:
  /// `visited` is the traversal's growing list of regions.
  explicit VisitedSet(const Regions& visited) : visited_(visited) {}

  /// A slot may lie in several regions, but is followed once. This is true only the first time.
  bool isNewSlot(Address slot, const Rule& rule) { return slots_.insert(slot, rule.id()); }
  [[nodiscard]] bool hasSlot(Address slot, const Rule& rule) const { return slots_.contains(slot, rule.id()); }

  /// Whether a pointer leads just past an array, where there is no object.
  bool isEndOfArray(const Region& region) {
    if (region.ownership != Ownership::Pointee && region.ownership != Ownership::Interior) return false;
    // Graphs without raw pointers never come here, and so do not pay for the notes.
    for (; noted_ < visited_.size(); ++noted_) note(visited_[noted_]);
    return hasEnds_ && ends_.contains(region.address, region.plan->id) &&
           !objects_.contains(region.address, region.plan->id);
  }

  /// Whether a control block or a pointee has been visited under this very type. It saves reading the object.
  [[nodiscard]] bool contains(const Region& region) const {
    return (region.ownership == Ownership::Shared || region.ownership == Ownership::Pointee) &&
           objects_.contains(region.address, region.plan->id);
  }
  /// Marks a control block as visited under its base class too, which is the type that pointers to it have.
  void noteAlias(const Region& region) { objects_.insert(region.address, region.plan->id); }

  /// Marks a region as visited. False if it is a pointee or a control block that was visited before.
  bool isNew(const Region& region) {
    const bool isShared =
        (region.ownership == Ownership::Pointee && region.count == 1) || region.ownership == Ownership::Shared;
    return !isShared || objects_.insert(region.address, region.plan->id);
  }

 private:
  void note(const Region& region) {
    if (region.isBookkeeping) return;
    noteMemberArrays(region);
    if (region.plan->typeId == format::none) return;  // A container's node.
    if (region.ownership == Ownership::Storage || region.isWhole ||
        (region.isBlock() && region.form == format::BlockHeader::Form::Array))
      noteEnd(region.end(), *region.plan);
    if (region.ownership == Ownership::Variable) noteFirstParts(region.address, *region.plan);
    if (region.ownership == Ownership::Pointee || (region.plan->isFlat() && region.count != 1)) return;
    for (Address object = region.address; object < region.end(); object += region.plan->size)
      objects_.insert(object, region.plan->id);
  }

  void noteMemberArrays(const Region& region) {
    if (region.plan->arrayEnds.empty()) return;
    const Region* whole = &region;
    while (whole->ownership == Ownership::Inline && whole->parent != format::none) whole = &visited_[whole->parent];
    // Nothing follows a block or a variable, and the layout keeps a borrowed object beside its neighbour.
    const std::uint64_t stride = region.plan->size;
    for (const auto& [offset, element] : region.plan->arrayEnds) {
      if (offset == stride && !whole->isBlock() && !whole->isCoOwned && whole->ownership != Ownership::Variable)
        continue;
      // Plain data holds no pointer to its own parts, so one end spares a large array a note for each element.
      const Address first = region.plan->isFlat() && region.count > 1 ? region.end() - stride : region.address;
      for (Address object = first; object < region.end(); object += stride) noteEnd(object + offset, *element);
    }
  }

  /// A variable of a file that was not translated may start where an array ends, and a pointer to its first element or
  /// member means that.
  void noteFirstParts(Address start, const Plan& plan) {
    for (const Subobject& part : plan.parts) {
      if (part.offset != 0 || part.objectCount() == 0) continue;
      objects_.insert(start, part.plan->id);
      noteFirstParts(start, *part.plan);
    }
  }

  void noteEnd(Address end, const Plan& element) {
    ends_.insert(end, element.id);
    hasEnds_ = true;
  }

  const Regions& visited_;
  AddressSet slots_;
  AddressSet objects_;
  AddressSet ends_;
  std::size_t noted_ = 0;
  bool hasEnds_ = false;
};

}  // namespace rhizome::runtime
