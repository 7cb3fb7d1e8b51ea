// Compares the two sides of one variable with what was last seen, and carries the changes of either to the other.
#pragma once

#include "runtime/mirror/following.hpp"

namespace rhizome::runtime::mirror {

/// One variable with its place on the device. Ranges are the host's.
class HeldVariable {
 public:
  HeldVariable(MirrorState& state, Variable& variable)
      : state_(state),
        residents_(state.residents),
        variable_(variable),
        home_(*state.residents.holding(variable.bytes)),
        shift_(home_.shift()),
        region_(variable.region(state.plans())) {}

  [[nodiscard]] bool isWritten(AddressRange part) const { return residents_.written.meets(part.movedBy(shift_)); }
  [[nodiscard]] bool isUnsent(AddressRange part) const { return residents_.unsent.contains(part.movedBy(shift_)); }
  [[nodiscard]] std::vector<Value> links(AddressRange bounds = allAddresses) const { return linksOf(region_, bounds); }

  /// The device's bytes, with the host's addresses in them. A pointer to what only the device has becomes all ones.
  [[nodiscard]] std::vector<std::byte> onDevice() const;

  /// Narrows what kernels may have written to the values that they did change.
  void settle() const;

  /// `now` has the host's bytes of `bounds`.
  void refuseConflicts(AddressRange bounds, const std::byte* now) const;
  HostChange follow(AddressRange bounds, Purpose purpose);

  /// A pull can do without the variable, unless it must write to it or find the objects in its blocks.
  void check();

  /// Whether a kernel has changed a pointer or a length within `bounds`.
  [[nodiscard]] bool isReshaped(AddressRange bounds) const;

  /// Adds the containers that must be pulled to `urgent`.
  void returnNumbers(AddressRange bounds, std::vector<Region>& urgent);
  void vacate(const Value& link, bool mayLoseResults) const;

  /// For a block that is not watched: whether the host has a variable that points into it.
  static bool isInSomeVariable(MirrorState& state, const Resident& block);

 private:
  [[nodiscard]] Conflict conflictAt(const Value& value, const char* reason = changedOnBothSides) const;
  [[nodiscard]] AddressRanges::List numbersIn(AddressRange bounds) const;

  /// Those of its blocks that a container pointed to directly when it was last seen.
  [[nodiscard]] std::vector<const Resident*> blocksOf(const Value& link) const;

  /// Whether only the container says which objects in its blocks are alive, or that the blocks are.
  [[nodiscard]] bool describesItsBlocks(const Value& link) const;
  [[nodiscard]] bool hasRefilledBlocks(const Value& link) const;

  /// A push deals with any change within the same blocks.
  [[nodiscard]] bool hasLeftItsBlocks(const Value& link) const;
  void noteAgreement(AddressRange part) const;
  /// The host changes one by putting an object of another class in the same place.
  HostChange takeVtablePointers(AddressRange bounds);
  HostChange takeNumbers(AddressRange bounds);

  /// Those of a vector or a string that still has the block that it was last seen with.
  [[nodiscard]] std::optional<Region> resizedElementsOf(const Value& link, const Memory& now) const;

  /// Throws `Conflict` if the host has put other elements in the place of results.
  void refuseNewElements(const Value& link, const Region& elements) const;

  /// The host may have used the blocks of such a container again, for any values. So they are sent afresh, unless they
  /// have results. Returns whether they will be.
  [[nodiscard]] bool dropUnwritten(const Value& link, const std::optional<Region>& resized) const;

  /// A pool is held as a whole, so the blocks that the host has since taken from it look as if they had been sent.
  /// Throws `Conflict` unless they are plain data, and either have no results or have only changed owners.
  void resendPooledBlocks(const Value& link) const;
  /// `now` has the container's own bytes.
  void takeLink(const Value& link, const Memory& now, Purpose purpose) const;

  MirrorState& state_;
  ResidencyMap& residents_;
  Variable& variable_;
  Resident& home_;
  std::uint64_t shift_;
  Region region_;
};

}  // namespace rhizome::runtime::mirror
