#include "runtime/mirror/departures.hpp"

#include <utility>

#include "runtime/graph/heap_blocks.hpp"
#include "runtime/graph/symbols.hpp"
#include "runtime/mirror/device_graph.hpp"
#include "runtime/mirror/entries.hpp"

namespace rhizome::mirror {
namespace {

using graph::Counts;
using graph::Hold;
using graph::Region;
using Standing = Resident::Standing;

class OwnedGraph final : public DeviceGraph {
 public:
  using DeviceGraph::DeviceGraph;

  [[nodiscard]] bool admit(Region& region) const override {
    return (region.hold != Hold::Shared || region.parent == format::none) && DeviceGraph::admit(region);
  }
};

struct DevicePointer {
  Address word;
  Address slot;  ///< The start of the pointer or container that the word belongs to.
  Address value;
  Address anchor;
};

/// Every pointer on the device that leads into `targets`.
std::vector<DevicePointer> pointersInto(Store& store, const Intervals& targets) {
  std::vector<DevicePointer> pointers;
  const DeviceGraph device(store);
  for (const Region& region : device.walk(store.ledger.anchors(store.plans())).regions) {
    const graph::Plan& plan = *region.plan;
    if (plan.words.empty()) continue;
    graph::forEachWord(region, device.at(region.address, region.size()),
                       [&](std::uint64_t offset, graph::Word::Kind kind, Address value, Address anchor) {
                         if (kind != graph::Word::Kind::Object || !targets.contains(anchor)) return;
                         // A string_view has its length before its pointer.
                         const auto startsBefore = [&](const graph::Slot& slot) {
                           return slot.offset + sizeof(Address) == offset % plan.size;
                         };
                         const auto startsHere = [&](const graph::Slot& slot) {
                           return slot.offset == offset % plan.size;
                         };
                         const bool isSecond = std::ranges::any_of(plan.slots, startsBefore) &&
                                               std::ranges::none_of(plan.slots, startsHere) &&
                                               !store.ledger.unsent.contains(region.address + offset);
                         const Address word = region.address + offset;
                         pointers.push_back({word, isSecond ? word - sizeof(Address) : word, value, anchor});
                       });
  }
  return pointers;
}

/// With the address just past it, unless another resident starts there.
void addTarget(Store& store, Interval bytes, Intervals& targets) {
  const Resident* const next = store.ledger.atDevice(bytes.end);
  targets.add({bytes.start, next && next->device == bytes.end ? bytes.end : bytes.end + 1});
}

void leaveAlone(Ledger& ledger, Interval device) {
  ledger.unsent.add(device);
  ledger.alone.add(device);
}

/// The last owner is the host's to drop, since only it knows of those outside the mirror.
void withdrawShares(Store& store, const std::map<Address, Counts>& shares) {
  for (const auto& [address, count] : shares) {
    Resident* const block = store.ledger.atDevice(address);
    if (!block || !block->isHeld() || store.isFreed(*block)) continue;
    const Counts now = store.deviceCounts(*block);
    const Counts less{std::clamp(now.strong - 1, 0, count.strong), std::clamp(now.weak - 1, 0, count.weak)};
    store.setDeviceCounts(*block, {now.strong - less.strong, now.weak - less.weak});
    block->counted = {block->counted.strong - less.strong, block->counted.weak - less.weak};
  }
}

/// The host has destroyed a shared object, but a kernel has given it another owner.
void orphanShared(Store& store, Resident& block, const Belongings& belongings) {
  const Counts now = store.deviceCounts(block);
  store.setDeviceCounts(block, {now.strong - block.counted.strong, now.weak});
  for (Resident* resident : belongings.residents) store.ledger.setStanding(*resident, Standing::Orphan);
}

}  // namespace

Belongings::Belongings(Store& store, std::span<const Region> roots) {
  const OwnedGraph device(store);
  const graph::Survey found = device.walk(roots, graph::Follow::Owners);
  for (const Region& region : found.regions) {
    if (!region.isBlock()) continue;
    if (Resident* const resident = store.ledger.atDevice(region.address))
      residents.insert(resident);
    else if (const graph::MadeBlock* block = device.madeAt(region.address))
      madeBlocks.push_back(Interval::of(block->address, block->size));
  }
  for (const graph::Share& share : found.shares)
    ++(share.isWeak ? shares[share.controlBlock].weak : shares[share.controlBlock].strong);
}

void release(Store& store, const Belongings& belongings) {
  withdrawShares(store, belongings.shares);
  Intervals targets;
  for (const Resident* resident : belongings.residents) addTarget(store, resident->onDevice(), targets);
  for (const Interval& block : belongings.madeBlocks) addTarget(store, block, targets);
  if (targets.empty()) return;

  for (const DevicePointer& pointer : pointersInto(store, targets)) {
    if (targets.contains(pointer.word)) continue;
    const Resident* const source = store.ledger.atDevice(pointer.word);
    const Resident* const target = store.ledger.atDevice(pointer.anchor);
    const graph::Symbols& symbols = store.view.module().symbols();
    const Address host = target ? pointer.value - target->shift() : pointer.value;
    const bool isHeld = source && source->isHeld();
    store.replica.write(pointer.word, isHeld ? symbols.toDevice(graph::Word::Kind::Object, host) : Address{0});
    if (isHeld) leaveAlone(store.ledger, {pointer.slot, pointer.word + sizeof(Address)});
  }
  for (Resident* resident : belongings.residents) store.discard(*resident);
  for (const Interval& block : belongings.madeBlocks) store.setState(block.start, format::BlockHeader::State::Freed);
  ++store.ledger.generation;
}

void relocate(Store& store, std::span<const Move> moves) {
  if (moves.empty()) return;
  Intervals targets;
  std::map<const Resident*, std::uint64_t> distances;
  for (const auto& [resident, distance] : moves) {
    addTarget(store, resident->onDevice(), targets);
    distances[resident] = distance;
  }
  for (const DevicePointer& pointer : pointersInto(store, targets))
    store.replica.write(pointer.word, pointer.value + distances.at(store.ledger.atDevice(pointer.anchor)));
  for (const auto& [resident, distance] : moves) {
    store.replica.copy(resident->onDevice(), resident->device + distance);
    const Resident old = *resident;
    store.ledger.merge(*resident, distance);
    store.vacate(old);
  }
}

void sweepExpired(Store& store) {
  Belongings dead;
  std::vector<Resident*> expired;
  for (const auto& [address, block] : store.ledger.controlBlocks())
    if (hostCounts(*block).strong == 0 && !block->hasExpired) expired.push_back(block);
  for (Resident* block : expired) {
    Belongings belongings(store, store.ledger.anchors(store.plans(), Interval::of(block->device, 1)));
    belongings.residents.insert(block);
    if (store.deviceCounts(*block).strong > std::max(block->counted.strong, 1)) {
      orphanShared(store, *block, belongings);
      continue;
    }
    dead.residents.merge(belongings.residents);
    dead.madeBlocks.insert(dead.madeBlocks.end(), belongings.madeBlocks.begin(), belongings.madeBlocks.end());
    withdrawShares(store, belongings.shares);
  }
  release(store, dead);
}

void sweepFreed(Store& store) {
  const std::uint64_t frees = graph::watchedFrees();
  if (std::exchange(store.watchedFrees, frees) == frees) return;
  Belongings freed;
  for (const Address device : store.ledger.watched()) {
    Resident* const resident = store.ledger.atDevice(device);
    if (*resident->isFreedOnHost && resident->isHeld() && !resident->isBlock()) freed.residents.insert(resident);
  }
  release(store, freed);
}

void forget(Store& store, const Region& object) {
  Ledger& ledger = store.ledger;
  Estate estate = estateOf(store, object);
  for (Region& entry : estate.entries) entry = onDevice(ledger, entry);
  Belongings belongings(store, estate.entries);

  std::vector<Interval> parts;
  std::set<Resident*> moved;
  for (const auto& [start, end] : estate.memory) {
    for (Resident* resident : ledger.overlapping({start, end})) {
      if (belongings.residents.contains(resident) || resident->hold == Hold::Constant) continue;
      const Interval part = resident->onHost().within({start, end}).movedBy(resident->shift());
      const bool isNamed = bytesOf(object).contains(resident->onHost());
      if (part == resident->onDevice() && resident->isBlock() && !isNamed && !store.isFreed(*resident)) {
        moved.insert(resident);  // A kernel has handed it to another owner.
        continue;
      }
      leaveAlone(ledger, part);
      if (ledger.alone.contains(resident->onDevice()))
        belongings.residents.insert(resident);
      else
        parts.push_back(part);
    }
  }
  for (const Interval& part : parts) ledger.removeAnchors(part);
  release(store, belongings);
  for (Resident* resident : moved) ledger.setStanding(*resident, Standing::Orphan);
  for (const Interval& part : parts) {
    const Resident& resident = *ledger.atDevice(part.start);
    if (!resident.isPlain) store.replica.zero(part);  // Zeros reach nothing.
    ++ledger.generation;
  }
}

}  // namespace rhizome::mirror
