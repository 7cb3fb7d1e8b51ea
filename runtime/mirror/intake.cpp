#include "runtime/mirror/intake.hpp"

#include "runtime/graph/path.hpp"
#include "runtime/mirror/byte_storage.hpp"
#include "runtime/mirror/departures.hpp"
#include "runtime/mirror/device_graph.hpp"
#include "runtime/mirror/placing.hpp"
#include "runtime/mirror/sending.hpp"

namespace rhizome::mirror {
namespace {

using graph::Hold;
using graph::Region;
using Standing = Resident::Standing;

/// The host's graph, without the paths that only an unpushed change has opened.
class UnchangedGraph final : public HostMemory {
 public:
  explicit UnchangedGraph(Store& store) : HostMemory(store), store_(store), ledger_(store.ledger) {}

  [[nodiscard]] bool admit(Region& region) const override {
    if (region.hold == Hold::Inline || region.hold == Hold::Constant) return true;
    const bool isRoot = region.parent == format::none;
    if (isRoot && region.hold != Hold::Root) return true;
    if (!isRoot && ledger_.holdsSlot(region.from)) {
      // A pushed pointer may lead to an array of which only one element is held yet.
      return region.isAwakened || homeOf(region) != nullptr;
    }
    for (Resident* resident : ledger_.overlapping({region.address, region.limit()})) meet(region, *resident);
    return true;
  }

 private:
  /// A region that is new to the mirror overlaps what it holds.
  void meet(const Region& region, Resident& resident) const {
    const bool isSameShared = region.hold == Hold::Shared && resident.hold == Hold::Shared;
    const bool isPart = resident.onHost().contains(bytesOf(region));
    // A block has one owner. So the earlier one has handed it on, or has freed it and the address is in use again.
    if (resident.isBlock() && !isSameShared && (region.isBlock() || !isPart))
      return ledger_.setStanding(resident, Standing::Orphan);
    if (store_.isFreed(resident) || (isSameShared && !region.isWeak && store_.deviceCounts(resident).strong == 0))
      throw graph::Obstacle(freedOnDevice);
    if (ledger_.isAbandoned(resident)) throw graph::Obstacle(changedOnHost);
  }

  Store& store_;
  Ledger& ledger_;
};

/// Pointers of unknown reach are left for the next launch to look at, unless they lead to what is held.
class PushedGraph final : public HostMemory {
 public:
  using HostMemory::HostMemory;
  [[nodiscard]] bool admit(Region& region) const override {
    const bool isInDoubt = region.hold == Hold::Pointee && (region.isIndexed || region.isUnproven);
    return region.hold != Hold::Interior && (!isInDoubt || homeOf(region));
  }
};

bool isGone(Store& store, const Resident& resident) {
  const bool hasDied =
      resident.hold == Hold::Shared && !resident.hasExpired && store.deviceCounts(resident).strong == 0;
  return hasDied || store.isFreed(resident);
}

void refuseFreedParts(Store& store, const graph::Layout& layout) {
  for (const graph::Segment& segment : layout.segments()) {
    const Interval host = Interval::of(segment.address, segment.size);
    const Resident* const resident = store.ledger.holding(host);
    if (!resident || isBlock(segment.hold) || resident->onHost() == host || !isGone(store, *resident)) continue;
    graph::Paths(store.plans(), graph::Memory(), layout.regions())
        .refuseHolder(layout.regions()[segment.owner], graph::Obstacle(freedOnDevice));
  }
}

/// The held objects that a push overwrites in place, on the device.
std::vector<Region> overwritten(Store& store, const graph::Layout& layout) {
  std::vector<Region> regions;
  for (std::size_t index = 0; index < layout.regions().size(); ++index) {
    const Region& region = layout.regions()[index];
    const graph::Segment& segment = layout.segments()[layout.segmentOf(index)];
    const bool isShared = region.hold == Hold::Shared;
    if (region.plan->isFlat() || (!isShared && (isBlock(segment.hold) || !region.isBorrowed()))) continue;
    if (store.ledger.holding(bytesOf(region))) regions.push_back(onDevice(store.ledger, region));
  }
  return regions;
}

/// A kernel and then the host have both replaced these, so nothing leads to them on either side.
void addReplacedOnBothSides(Store& store, const graph::Layout& layout, Belongings& old) {
  if (store.arenas.empty()) return;
  for (auto& [address, resident] : store.ledger.all())
    if (resident.isHeld() && resident.holder != 0 && layout.find(resident.holder) != format::none &&
        store.isFreed(resident))
      old.residents.insert(&resident);
}

/// Drops what the overwritten objects own on the device, but for the blocks that the host still has.
void clearTheWay(Store& store, const graph::Survey& found, const graph::Layout& layout) {
  Belongings old(store, overwritten(store, layout));
  addReplacedOnBothSides(store, layout, old);
  std::set<Resident*> foreign;
  for (const graph::Segment& segment : layout.segments()) {
    const Interval host = Interval::of(segment.address, segment.size);
    for (Resident* resident : store.ledger.overlapping(host)) {
      const bool isSame =
          isBlock(segment.hold) && resident->hold == segment.hold &&
          (resident->onHost() == host || (segment.hold != Hold::Storage && resident->onHost().contains(host)));
      if (isGone(store, *resident))
        old.residents.insert(resident);
      else if (isSame && old.residents.erase(resident) != 0)
        continue;
      else if (resident->isBlock() && (isBlock(segment.hold) || !resident->onHost().contains(host)) &&
               !old.residents.contains(resident))
        foreign.insert(resident);
    }
  }
  // The shares that are pushed replace those that are overwritten.
  std::map<Address, graph::Counts> pushed;
  for (const graph::Share& share : found.shares)
    ++(share.isWeak ? pushed[share.controlBlock].weak : pushed[share.controlBlock].strong);
  for (const auto& [address, count] : pushed) {
    Resident* const block = store.ledger.atHost(address);
    if (!block || block->hold != Hold::Shared || old.residents.contains(block)) continue;
    const graph::Counts replaced = std::exchange(old.shares[block->device], {});
    const graph::Counts now = store.deviceCounts(*block);
    if (now.strong == block->counted.strong && now.weak == block->counted.weak) continue;
    store.setDeviceCounts(*block, {now.strong + count.strong - replaced.strong, now.weak + count.weak - replaced.weak});
    block->counted = hostCounts(*block);
  }
  release(store, old);
  for (Resident* resident : foreign) store.ledger.setStanding(*resident, Standing::Orphan);
}

void noteVacancies(const Arrival& arrival, std::span<const graph::Vacancy> vacancies) {
  std::set<Resident*> homes;
  for (const graph::Vacancy& vacancy : vacancies) {
    Resident* const home = *homes.insert(arrival.homes[arrival.layout.find(vacancy.address)]).first;
    home->vacancies.push_back(vacancy);
  }
  for (Resident* home : homes) {
    std::ranges::sort(home->vacancies);
    home->vacancies.erase(std::ranges::unique(home->vacancies).begin(), home->vacancies.end());
  }
}

}  // namespace

Arrival admit(Store& store, std::span<const Region> roots) {
  graph::Survey found = graph::survey(store.plans(), UnchangedGraph(store), roots);
  Arrival arrival{graph::Layout(std::move(found.regions)), {}, {}};
  place(store, arrival);
  noteVacancies(arrival, found.vacancies);
  if (send(store, arrival, Send::WhatIsMissing)) ++store.ledger.generation;
  return arrival;
}

void push(Store& store, std::span<const Region> entries) {
  graph::Survey found = graph::survey(store.plans(), PushedGraph(store), entries, graph::Follow::Results);
  Arrival arrival{graph::Layout(std::move(found.regions)), {}, {}};
  refuseFreedParts(store, arrival.layout);
  refuseHostObjectsInBytes(store, arrival.layout);
  clearTheWay(store, found, arrival.layout);
  place(store, arrival);
  if (send(store, arrival, Send::Everything)) ++store.ledger.generation;
}

}  // namespace rhizome::mirror
