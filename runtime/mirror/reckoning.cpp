#include "runtime/mirror/reckoning.hpp"

#include "rhizome/errors.hpp"
#include "runtime/graph/path.hpp"

namespace rhizome::mirror {
namespace {

using graph::Hold;
using graph::Region;

/// What the host's objects own, and the held objects that they point to. Any other pointer may dangle.
class SyncedGraph final : public HostMemory {
 public:
  explicit SyncedGraph(Store& store) : HostMemory(store), ledger_(store.ledger) {}
  using HostMemory::homeOf;

  [[nodiscard]] bool admit(Region& region) const override {
    if (region.parent == format::none || region.hold == Hold::Inline) return true;
    if (region.hold == Hold::Interior ||
        (ledger_.holding(Interval::of(region.from, 1)) && !ledger_.holdsSlot(region.from)))
      return false;
    if (region.hold == Hold::Storage || region.hold == Hold::Owned) return true;
    const Resident* const home = homeOf(region);
    return home && !ledger_.isAbandoned(*home);
  }

 private:
  const Ledger& ledger_;
};

}  // namespace

Reckoning::Reckoning(Store& store, std::optional<std::span<const Region>> entries)
    : device(store), store_(store), ledger_(store.ledger), isPartial_(entries.has_value()) {
  std::vector<Region> roots = isPartial_ ? std::vector(entries->begin(), entries->end()) : anchorsOnHost(store);
  host_ = graph::survey(store.plans(), SyncedGraph(store), roots, graph::Follow::Results);
  if (isPartial_)
    for (Region& root : roots) root = onDevice(ledger_, root);
  else
    roots = ledger_.anchors(store.plans());
  for (auto next = ledger_.all().begin(); !isPartial_ && next != ledger_.all().end(); ++next)
    if (next->second.isHeld()) std::ranges::copy(device.filledElementsOf(next->second), std::back_inserter(filled));
  std::ranges::copy(filled, std::back_inserter(roots));
  reached = device.walk(roots);

  for (const Region& region : reached.regions) {
    const Resident* const resident = ledger_.atDevice(region.address);
    if (!resident) continue;
    const bool isNew = reachedOnDevice_.insert(resident).second;
    if (isPartial_ && isNew && !device.filledElementsOf(*resident).empty()) isComplete = false;
    if (region.isBlock()) ownedOnDevice_.insert(resident);
  }
  reckonHostBlocks();
  reckonDeviceBlocks();
  if (isPartial_) reckonPointers();
  if (isComplete) reckonShares();
  if (isPartial_) return;
  for (auto& [address, resident] : ledger_.all()) {
    const bool isKept = reachedOnDevice_.contains(&resident) || resident.isStatic() ||
                        resident.standing == Resident::Standing::Parameters;
    if (!isKept && !freed.contains(&resident)) lost.insert(&resident);
  }
}

void Reckoning::reckonHostBlocks() {
  const SyncedGraph host(store_);
  for (const Region& region : host_.regions) {
    if (region.hold == Hold::Inline) continue;
    Resident* const resident = host.homeOf(region);
    if (!resident) {
      if (!region.isBlock() || !isReplaced(region.from)) continue;
      replaced.push_back({region.address, region.blockForm()});
      goneOnHost_.add({region.address, region.limit()});
      continue;
    }
    onHost_.add({region.address, region.limit()});
    if (region.isBlock()) ownedOnHost_.add(resident->onHost());
    if (store_.isFreed(*resident)) {
      // Owners are met first, so this one's lies among the other objects.
      const bool isOthers = resident->isBlock() && !ownedOnHost_.contains(resident->onHost());
      if (isOthers && isPartial_) isComplete = false;
      if (isOthers) continue;
      freed.insert(resident);
      goneOnHost_.add(resident->onHost());
    } else if (region.isBlock() && !ownedOnDevice_.contains(resident)) {
      if (isPartial_) isComplete = false;
      if (region.hold == Hold::Owned && reachedOnDevice_.contains(resident)) disowned.insert(resident);
    }
  }
}

void Reckoning::reckonDeviceBlocks() {
  for (const Region& region : reached.regions) {
    const Resident* const resident = ledger_.atDevice(region.address);
    if (!resident || resident->standing == Resident::Standing::Orphan) {
      const graph::MadeBlock& block = *device.madeAt(region.address);
      const bool isOwned = block.use == graph::MadeBlock::Use::Owned || block.use == graph::MadeBlock::Use::Pool;
      if (isPartial_ && !isOwned && (region.hold != Hold::Pointee || region.size() != block.size)) isComplete = false;
      if (!resident || region.hold == Hold::Inline) continue;
      if (!isOwned || (region.isBlock() && !isWritten(region.from)) || ledger_.alone.meets(resident->onDevice()))
        conflict(region, changedOnHost);
      continue;
    }
    if (!resident->isHeld() || region.hold == Hold::Inline) continue;
    const bool isAtStake =
        ledger_.written.meets(resident->onDevice()) || (region.parent != format::none && isWritten(region.from));
    const bool isOnHost = region.isBlock() && resident->isBlock() ? ownedOnHost_.contains(resident->onHost())
                          : region.isBlock() || resident->hold == Hold::Owned ? onHost_.meets(resident->onHost())
                                                                              : !ledger_.isAbandoned(*resident);
    if (!isOnHost && isAtStake) conflict(region, changedOnHost);
    // The host may not have built this object yet, or may count on other owners of it.
    const bool isForeign =
        region.isBlock() ? !ownedOnHost_.contains(resident->onHost())
                         : !region.plan->isFlat() && !onHost_.contains(bytesOf(region).movedBy(-resident->shift()));
    if (isPartial_ && isForeign && isAtStake) isComplete = false;
  }
}

/// A pointer that the walk does not follow may lead to a block that only other objects would bring back.
void Reckoning::reckonPointers() {
  if (store_.arenas.empty()) return;
  for (const Region& region : reached.regions) {
    if (region.plan->words.empty()) continue;
    graph::forEachWord(region, device.at(region.address, region.size()),
                       [&](std::uint64_t, graph::Word::Kind kind, Address, Address anchor) {
                         const graph::MadeBlock* block =
                             kind == graph::Word::Kind::Object ? device.madeAt(anchor) : nullptr;
                         if (block && block->use == graph::MadeBlock::Use::Unreached) isComplete = false;
                       });
  }
}

/// Other threads and objects have shares too, so a count changes by the difference in the pointers that are pulled.
void Reckoning::reckonShares() {
  const auto count = [&](Address block, const graph::Share& share, int change) {
    (share.isWeak ? shares[block].weak : shares[block].strong) += change;
  };
  std::set<const Resident*> inDoubt;
  for (const graph::Share& share : reached.shares) {
    if (!isWritten(share.slot)) continue;
    count(share.controlBlock, share, 1);
    const Resident* const holder = ledger_.atDevice(share.slot);
    const Resident* const block = ledger_.atDevice(share.controlBlock);
    if (holder && holder->baseline && block && block->isHeld()) inDoubt.insert(block);
  }
  for (const graph::Share& share : host_.shares) {
    if (!isReplaced(share.slot)) continue;
    const Resident* const block = ledger_.holding(Interval::of(share.controlBlock, 1));
    if (!block) throw GraphError(std::string("cannot pull a shared_ptr: ") + changedOnHost);
    count(block->device, share, -1);
  }
  for (const Region& region : reached.regions)
    if (region.hold == Hold::Shared) shares.try_emplace(region.address);
  for (const Resident* resident : freed)
    if (resident->hold == Hold::Shared) shares.try_emplace(resident->device);
  for (const Resident* block : inDoubt) trustDeviceCounts(*block);

  for (const auto& [address, change] : shares) {
    const Resident* const block = ledger_.atDevice(address);
    const bool isAlive =
        (block ? store_.deviceCounts(*block) : device.read<graph::Counts>(address + graph::countsOffset)).strong > 0;
    if (isAlive == (ownersAfter(address) > 0)) continue;
    if (isPartial_)
      isComplete = false;
    else if (!isAlive)
      throw GraphError(
          "cannot pull: a kernel has destroyed a shared object, of which the host has since made another owner that "
          "the mirror was not told of; push the shared_ptr after copying it");
  }
}

/// In an array behind a raw pointer, a `shared_ptr` that was destroyed looks like a live one, so they cannot be
/// counted.
void Reckoning::trustDeviceCounts(const Resident& controlBlock) {
  if (isPartial_) isComplete = false;
  // The owners together have one weak count.
  const auto weakPointers = [](graph::Counts counts) { return counts.weak - (counts.strong > 0 ? 1 : 0); };
  const graph::Counts now = store_.deviceCounts(controlBlock);
  shares[controlBlock.device] = {now.strong - controlBlock.counted.strong,
                                 weakPointers(now) - weakPointers(controlBlock.counted)};
}

std::int32_t Reckoning::ownersAfter(Address controlBlock) const {
  const Resident* const block = ledger_.atDevice(controlBlock);
  return (block && block->isHeld() ? hostCounts(*block).strong : 0) + shares.at(controlBlock).strong;
}

bool Reckoning::isWritten(Address onDevice) const {
  const Resident* const resident = ledger_.atDevice(onDevice);
  return !resident || !resident->isHeld() || (ledger_.written.contains(onDevice) && !ledger_.alone.contains(onDevice));
}

bool Reckoning::isReplaced(Address onHost) const {
  if (goneOnHost_.contains(onHost)) return true;
  const Resident* const resident = ledger_.holding(Interval::of(onHost, 1));
  return resident && isWritten(onHost + resident->shift());
}

void Reckoning::conflict(const Region& onDevice, const char* reason) {
  isComplete = false;
  if (!isPartial_)
    graph::Paths(store_.plans(), device, reached.regions).refuseHolder(onDevice, graph::Obstacle(reason));
}

}  // namespace rhizome::mirror
