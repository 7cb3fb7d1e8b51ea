#include "runtime/mirror/entries.hpp"

#include "runtime/graph/page_table.hpp"
#include "runtime/graph/pointee_check.hpp"
#include "runtime/graph/survey.hpp"
#include "runtime/mirror/sole_shares.hpp"

namespace rhizome::mirror {
namespace {

using graph::Hold;
using graph::Region;

class EntryFinder final : private graph::Tracer {
 public:
  EntryFinder(Store& store, bool onlyOwned) : store_(store), ledger_(store.ledger), onlyOwned_(onlyOwned) {}

  Estate run(const Region& object) && {
    if (onlyOwned_) soleShares_ = soleSharesOf(store_, object);
    pending_.push_back({object, true});
    while (!pending_.empty()) {
      const auto [region, mayEnter] = pending_.back();
      pending_.pop_back();
      try {
        visit(region, mayEnter);
      } catch (const graph::Obstacle&) {  // NOLINT(bugprone-empty-catch): what cannot be copied is not held.
      }
    }
    return std::move(found_);
  }

 private:
  void visit(Region region, bool mayEnter) {
    if (region.isPolymorphic())
      region = graph::completeObject(store_.view.module().plans(nullptr), graph::Memory(), region);
    const bool mayRecur = region.isBorrowed() || region.hold == Hold::Shared;
    if (mayRecur && !region.plan->isFlat() && !visited_.insert(region.address, region.plan->id)) return;
    if (onlyOwned_) found_.memory.add({region.address, region.limit()});
    if (mayEnter) addHeld(region);
    if (onlyOwned_) addDeclaredArrays(region);

    const Resident* const home = ledger_.holding(bytesOf(region));
    if (!onlyOwned_ && home && !ledger_.unsent.meets(bytesOf(region).movedBy(home->shift()))) return;
    isInEntry_ = home != nullptr;
    graph::forEachSlot(region, [&](const graph::Rule& rule, Address slot) {
      isSlotHeld_ = ledger_.holdsSlot(slot);
      isReference_ = rule.shape() == graph::Rule::Shape::Reference;
      try {
        rule.trace(host_, slot, *this);
      } catch (const graph::Obstacle&) {  // NOLINT(bugprone-empty-catch): likewise.
      }
    });
    if (!onlyOwned_) addIndexedArrays(region);
  }

  /// Only the mirror's own view says which pointers reach their whole allocation.
  void addIndexedArrays(const Region& holders) {
    graph::forEachSlot(store_.plans().adopt(holders), [&](const graph::Rule& rule, Address slot) {
      if (ledger_.holdsSlot(slot)) return;
      isSlotHeld_ = false;
      const graph::Contents contents(rule, host_, slot);
      for (const Region& pointer : contents.regions())
        if (pointer.isIndexed || pointer.hold == Hold::Interior) host_.reachArray(pointer, *this);
    });
  }

  /// A class with a destructor and a `rhizome::Arrays` owns those arrays.
  void addDeclaredArrays(const Region& owners) {
    if (owners.plan->type->hasTrivialDestructor && owners.plan->typeId != format::none) return;
    graph::forEachDeclaredArray(owners, [&](Address start, std::uint64_t size) {
      Resident* const array = size == 0 ? nullptr : ledger_.holding(Interval::of(start, size));
      if (array && array->isFreedOnHost) found_.memory.add(array->onHost());
    });
  }

  void reach(const Region& region) override {
    if (region.hold == Hold::Inline) return pending_.push_back({region, !isInEntry_ && !region.isMemberArray});
    if (onlyOwned_ ? isOwnedAlone(region) : !isSlotHeld_ && isSafe(region))
      pending_.emplace_back(region, !isSlotHeld_ || region.hold == Hold::Shared);
  }

  [[nodiscard]] bool isOwnedAlone(const Region& region) const {
    if (region.hold != Hold::Shared) return region.isBlock();
    return !region.isWeak && soleShares_.contains(region.address);
  }

  /// A pointer that no kernel uses may dangle.
  [[nodiscard]] bool isSafe(const Region& region) const {
    if (region.hold == Hold::Interior || region.hold == Hold::Mention) return false;
    return region.isBlock() || isReference_ || !ledger_.overlapping(bytesOf(region)).empty();
  }

  void addHeld(const Region& region) {
    const std::vector<Resident*> residents = ledger_.overlapping(bytesOf(region));
    const graph::Plan& plan = *region.plan;
    if (residents.empty() || plan.size == 0) return;
    const bool isSplit = !residents[0]->onHost().contains(bytesOf(region));
    if (!plan.isPlain() && region.count == 1 && (isSplit || plan.typeId == format::none)) {
      for (const graph::Part& part : plan.parts)
        addHeld({.address = region.address + part.offset, .plan = part.plan, .count = part.objectCount()});
      return;
    }
    for (const Resident* resident : residents) {
      const Interval common = bytesOf(region).within(resident->onHost());
      if (plan.isPlain()) {
        addEntry({.address = common.start, .plan = &store_.plans().byte(), .count = common.size()}, *resident);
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
    const Interval device = bytesOf(region).movedBy(resident.shift());
    if (resident.hold == Hold::Constant || ledger_.alone.contains(device)) return;
    region.hold = resident.hold == Hold::Shared && region.address == resident.host ? Hold::Shared : Hold::View;
    found_.entries.push_back(store_.plans().adopt(region));
    if (region.plan->isPlain()) return;
    // A member that no kernel names may be held through a pointer to it.
    for (Region anchor : ledger_.anchors(store_.plans(), device)) {
      if (!device.contains(bytesOf(anchor)) || bytesOf(anchor) == device) continue;
      anchor.address -= resident.shift();
      found_.entries.push_back(anchor);
    }
  }

  Store& store_;
  Ledger& ledger_;
  HostMemory host_{store_};
  bool onlyOwned_;
  std::vector<std::pair<Region, bool>> pending_;  ///< With whether no entry leads to it already.
  graph::AddressSet visited_;
  std::set<Address> soleShares_;
  Estate found_;
  // Of the slot being traced.
  bool isInEntry_ = false;
  bool isSlotHeld_ = false;
  bool isReference_ = false;
};

}  // namespace

std::vector<Region> entriesOf(Store& store, const Region& object) {
  return EntryFinder(store, false).run(object).entries;
}

Estate estateOf(Store& store, const Region& object) { return EntryFinder(store, true).run(object); }

}  // namespace rhizome::mirror
