#include "runtime/mirror/resident_roots.hpp"

#include "runtime/marshal/row_listing.hpp"
#include "runtime/mirror/ownerless.hpp"
#include "runtime/support/page_table.hpp"
#include "runtime/traverse/pointee_check.hpp"
#include "runtime/traverse/traversal.hpp"

namespace rhizome::runtime::mirror {
namespace {

class RootFinder final : private Tracer {
 public:
  RootFinder(MirrorState& state, Packing& packing, const Region& object, bool onlyOwned)
      : state_(state), residents_(state.residents), packing_(packing), object_(object), onlyOwned_(onlyOwned) {}

  ResidentRoots run() && {
    pending_.push_back({object_, true});
    while (!pending_.empty()) {
      const auto [region, mayEnter] = pending_.back();
      pending_.pop_back();
      try {
        visit(region, mayEnter);
      } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): what cannot be copied is not held.
      }
    }
    return std::move(found_);
  }

 private:
  void visit(Region region, bool mayEnter) {
    if (region.isPolymorphic()) region = completeObject(state_.view.module().plans(nullptr), Memory(), region);
    const bool mayRecur = region.isBorrowed() || region.ownership == Ownership::Shared;
    if (mayRecur && !region.plan->isFlat() && !visited_.insert(region.address, region.plan->id)) return;
    if (onlyOwned_) found_.memory.add({region.address, region.limit()});
    if (mayEnter && !region.isBookkeeping) addHeld(region);
    if (onlyOwned_) addDeclaredArrays(region);

    const Resident* const home = residents_.holding(region.bytes());
    if (!onlyOwned_ && home && !residents_.unsent.meets(region.bytes().movedBy(home->shift()))) return;
    if (ownsOnlyPackedRows(region)) return;
    entry_ = home ? region.bytes() : AddressRange{};
    forEachSlot(region, [&](const Rule& rule, Address slot) {
      if (rule.chain() && ownsOnlyPackedRows({.address = slot, .plan = rule.plan()})) return;
      isSlotHeld_ = residents_.holdsSlot(slot);
      slot_ = {&rule, slot};
      isReference_ = rule.shape() == Rule::Shape::Reference;
      try {
        rule.trace(host_, slot, *this);
      } catch (const CopyError&) {  // NOLINT(bugprone-empty-catch): likewise.
      }
    });
    if (!onlyOwned_) addIndexedArrays(region);
  }

  /// Whether it is the holder of a packed array, and leads to nothing else that is held, even by members that kernels
  /// omit.
  bool ownsOnlyPackedRows(const Region& holder) {
    const PackedArray* const array = residents_.packedAtHost(holder.address);
    if (!array || (onlyOwned_ && array->rows.facts().hasUnownedRows)) return false;
    const Region held = state_.plans().adopt(holder);
    if (!(onlyOwned_ ? packing_.relyOnSynced(held, hostBytes(held.address)) : packing_.relyOnHeld(held))) return false;
    const bool mayLeadFurther =
        onlyOwned_ ? held.plan->isOpaque || std::ranges::any_of(array->rows.facts().plans, &Plan::isOpaque)
                   : !omittedOffsetsOf(state_.plans(), *held.plan)->all.empty();
    if (!mayLeadFurther) return true;
    try {
      Region whole = holder;
      whole.ownership = array->rows.holder().ownership;
      const std::vector<PackedRows> all = listRows(state_.view.module().plans(nullptr), Layout({}), {&whole, 1}, false);
      return all[0].facts().pointees.empty() && !all[0].facts().hasControlBlocks &&
             std::ranges::none_of(residents_.listOnHost(),
                                  [&](const Resident* one) { return all[0].meets(one->onHost()); });
    } catch (const PackingRefused&) {
      return false;
    }
  }

  /// Only the mirror's own view says which pointers reach their whole allocation.
  void addIndexedArrays(const Region& holders) {
    forEachSlot(state_.plans().adopt(holders), [&](const Rule& rule, Address slot) {
      if (residents_.holdsSlot(slot)) return;
      isSlotHeld_ = false;
      const Contents contents(rule, host_, slot);
      for (const Region& pointer : contents.regions())
        if (pointer.isIndexed || pointer.ownership == Ownership::Interior) host_.reachArray(pointer, *this);
    });
  }

  /// A class with a destructor and a `rhizome::Arrays` owns those arrays.
  void addDeclaredArrays(const Region& owners) {
    if (owners.plan->type->hasTrivialDestructor && owners.plan->typeId != format::none) return;
    forEachDeclaredArray(owners, [&](Address start, std::uint64_t size) {
      Resident* const array = size == 0 ? nullptr : residents_.holding(AddressRange::of(start, size));
      if (array && array->isFreedOnHost && !array->isBlock()) found_.memory.add(array->onHost());
    });
  }

  void reach(const Region& region) override {
    if (region.ownership == Ownership::Inline) {
      // The elements of a deque lie outside it.
      const bool isInEntry = !entry_.empty() && (isSlotHeld_ || entry_.contains(region.bytes()));
      return pending_.push_back({region, !isInEntry && !region.isMemberArray});
    }
    if (region.ownership == Ownership::Storage && !onlyOwned_ && !isSlotHeld_ &&
        !residents_.overlapping({region.address, region.limit()}).empty())
      found_.containers.emplace(slot_.address, slot_.rule);
    if (onlyOwned_ ? isOwnedAlone(region) : !isSlotHeld_ && isSafe(region))
      pending_.emplace_back(region, !isSlotHeld_ || region.ownership == Ownership::Shared);
  }

  [[nodiscard]] bool isOwnedAlone(const Region& region) {
    if (region.ownership != Ownership::Shared) return region.isBlock();
    if (!soleShares_) soleShares_ = soleSharesOf(state_, object_);
    return !region.isWeak && soleShares_->contains(region.address);
  }

  /// A pointer that no kernel uses may dangle.
  [[nodiscard]] bool isSafe(const Region& region) const {
    if (region.ownership == Ownership::Interior || region.ownership == Ownership::UnusedView) return false;
    return region.isBlock() || isReference_ || !residents_.overlapping(region.bytes()).empty();
  }

  void addHeld(const Region& region) {
    const ResidencyMap::List residents = residents_.overlapping(region.bytes());
    const Plan& plan = *region.plan;
    if (residents.empty() || plan.size == 0) return;
    const bool isSplit = !residents[0]->onHost().contains(region.bytes());
    if (!plan.isPlain() && region.count == 1 && (isSplit || plan.typeId == format::none)) {
      for (const Subobject& part : plan.parts)
        addHeld({.address = region.address + part.offset, .plan = part.plan, .count = part.objectCount()});
      return;
    }
    for (const Resident* resident : residents) {
      const AddressRange common = region.bytes().within(resident->onHost());
      if (plan.isPlain()) {
        addEntry({.address = common.start, .plan = &state_.plans().byte(), .count = common.size()}, *resident);
        continue;
      }
      // Whole elements are one entry. Those at either end may be held only in part.
      const Address first = common.start + (plan.size - (common.start - region.address) % plan.size) % plan.size;
      const Address last = common.end - (common.end - region.address) % plan.size;
      if (first < last) addEntry({.address = first, .plan = &plan, .count = (last - first) / plan.size}, *resident);
      if (common.start < first) addHeld({.address = first - plan.size, .plan = &plan});
      if (last < common.end && first <= last) addHeld({.address = last, .plan = &plan});
    }
  }

  void addEntry(Region region, const Resident& resident) {
    const AddressRange device = region.bytes().movedBy(resident.shift());
    const bool isLeftOut = residents_.hostOnly.contains(device) && !residents_.vacated.meets(device) &&
                           !residents_.lostTargets.meets(device);
    if (resident.ownership == Ownership::Constant || isLeftOut) return;
    region.ownership = resident.ownership == Ownership::Shared && region.address == resident.host ? Ownership::Shared
                                                                                                  : Ownership::View;
    found_.regions.push_back(state_.plans().adopt(region));
    if (region.plan->isPlain()) return;
    // A member that no kernel names may be held through a pointer to it.
    for (Region root : residents_.roots(state_.plans(), device)) {
      if (!device.contains(root.bytes()) || root.bytes() == device) continue;
      root.address -= resident.shift();
      found_.regions.push_back(root);
    }
  }

  MirrorState& state_;
  ResidencyMap& residents_;
  Packing& packing_;
  Region object_;
  HostMemory host_{state_};
  bool onlyOwned_;
  std::vector<std::pair<Region, bool>> pending_;  ///< With whether no entry leads to it already.
  AddressSet visited_;
  std::optional<std::set<Address>> soleShares_;
  ResidentRoots found_;
  // Of the slot being traced.
  struct {
    const Rule* rule = nullptr;
    Address address = 0;
  } slot_;
  AddressRange entry_;  ///< The objects that hold it, if the mirror holds them.
  bool isSlotHeld_ = false;
  bool isReference_ = false;
};

}  // namespace

std::vector<Region> heldRegionsOf(MirrorState& state, const Region& object) {
  ResidentRoots found;
  const auto examine = [&](Packing& packing) { found = RootFinder(state, packing, object, false).run(); };
  withPacking(state, examine);
  const std::uint64_t generation = state.residents.generation;
  for (const auto& [slot, rule] : found.containers) catchUpWith(state, *rule, slot);
  if (state.residents.generation != generation) withPacking(state, examine);
  return found.regions;
}

ResidentRoots residentRootsOf(MirrorState& state, Packing& packing, const Region& object) {
  return RootFinder(state, packing, object, true).run();
}

}  // namespace rhizome::runtime::mirror
