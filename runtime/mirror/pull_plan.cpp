#include "runtime/mirror/pull_plan.hpp"

#include "rhizome/errors.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The host's side of a pull: what its objects own, and the held objects that they point to. No other pointer is
/// followed, since it may dangle.
class SyncedGraph final : public SeenMemory {
 public:
  /// With `changed`, the roots are alive. Their variables are then read, and listed there if they have changed.
  explicit SyncedGraph(MirrorState& state, Packing* packing = nullptr, std::vector<Region>* changed = nullptr)
      : SeenMemory(state), residents_(state.residents), packing_(packing), changed_(changed) {}
  using HostMemory::homeOf;

  /// The loose blocks that containers lead to which the device lacks.
  mutable std::vector<AddressRange> skipped;

  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    return changed_ ? hostBytes(address) : SeenMemory::at(address, size);
  }

  [[nodiscard]] bool admit(Region& region) const override {
    if (region.ownership == Ownership::Inline) return true;
    if (region.parent == format::none) return isAsSeen(region);
    if (region.ownership == Ownership::Interior) return false;
    if (residents_.holding(AddressRange::of(region.from, 1)) && !residents_.holdsSlot(region.from)) {
      const Resident* const block = region.isBlock() ? residents_.atHost(region.address) : nullptr;
      if (block && block->isLoose && residents_.written.meets(block->onDevice())) skipped.push_back(block->onHost());
      return false;
    }
    if (region.ownership == Ownership::Storage || region.ownership == Ownership::Owned) return true;
    const Resident* const home = homeOf(region);
    return home && !residents_.isAbandoned(*home) && isAsSeen(region);
  }

  [[nodiscard]] bool hasPacked(const Region& holder) const override {
    if (!residents_.packedAtHost(holder.address)) return false;
    const Variable* const variable = changed_ ? nullptr : residents_.variables.holding(holder.bytes());
    return packing_->relyOnSynced(holder, variable ? variable->seenAt(holder.address) : hostBytes(holder.address));
  }

 private:
  [[nodiscard]] bool isAsSeen(const Region& region) const {
    const auto hasChanged = [&](const Variable* one) { return !one->isAsSeen(one->bytes.within(region.bytes())); };
    if (!changed_ || std::ranges::none_of(residents_.variables.overlapping(region.bytes()), hasChanged)) return true;
    changed_->push_back(region);
    return false;
  }

  ResidencyMap& residents_;
  Packing* packing_;
  std::vector<Region>* changed_;
};

}  // namespace

PullPlan::PullPlan(MirrorState& state, Packing& packing, std::optional<std::span<const Region>> entries)
    : device(state), state_(state), residents_(state.residents), isPartial_(entries.has_value()) {
  std::vector<Region> roots = isPartial_ ? std::vector(entries->begin(), entries->end()) : rootsOnHost(state);
  const SyncedGraph host(state, &packing, isPartial_ ? &changedVariables : nullptr);
  host_ = traverse(state.plans(), host, roots, Follow::KnownArrays);
  if (!changedVariables.empty()) return;
  packed.assign(packing.reliedOn().begin(), packing.reliedOn().end());
  if (isPartial_) {
    for (Region& root : roots) root = onDevice(residents_, root);
  } else {
    for (const auto& array : std::vector(residents_.packed()))
      if (std::ranges::count(packed, array) == 0) residents_.unpack(*array);
    roots = residents_.roots(state.plans());
    for (const Resident* resident : residents_.listOnDevice())
      if (resident->isHeld()) std::ranges::copy(device.filledElementsOf(*resident), std::back_inserter(filled));
    std::ranges::copy(filled, std::back_inserter(roots));
  }
  std::vector<std::shared_ptr<PackedArray>> unreached = packed;
  reached = device.traverse(roots, [&](const Region& array) {
    const auto isIt = [&](const auto& synced) { return synced->holder() == array.bytes(); };
    if (std::ranges::none_of(packed, isIt) || !packing.relyOnIntact(array)) return false;
    std::erase_if(unreached, isIt);
    return true;
  });
  for (const auto& array : unreached)
    if (!array->isUnpacked) residents_.unpack(*array);

  for (const Region& region : reached.regions) {
    Resident* const resident = residents_.atDevice(region.address);
    if (!resident) continue;
    const bool isNew = reachedOnDevice_.insert(resident);
    if (isPartial_ && isNew && !device.filledElementsOf(*resident).empty()) isComplete = false;
    if (region.isBlock()) ownedOnDevice_.insert(resident);
  }
  checkHostBlocks();
  checkDeviceBlocks();
  for (const AddressRange& block : host.skipped) isComplete = isComplete && (!isPartial_ || onHost_.meets(block));
  if (isPartial_) checkPointers();
  if (isComplete) countShareChanges();
  if (isPartial_) return;
  for (Resident* resident : residents_.listOnDevice()) {
    const bool isKept =
        reachedOnDevice_.contains(resident) || resident->isStatic() || resident->status == Resident::Status::Parameters;
    if (!isKept && !freed.contains(resident)) lost.push_back(resident);
  }
}

void PullPlan::checkHostBlocks() {
  const SyncedGraph host(state_);
  for (const Region& region : host_.regions) {
    if (region.ownership == Ownership::Inline) continue;
    Resident* const resident = host.homeOf(region);
    if (!resident) {
      if (!region.isBlock() || !isReplaced(region.from)) continue;
      replaced.push_back({region.address, region.blockForm()});
      goneOnHost_.add({region.address, region.limit()});
      continue;
    }
    onHost_.add({region.address, region.limit()});
    if (region.isBlock()) ownedOnHost_.add(resident->onHost());
    if (state_.isFreed(*resident)) {
      // Owners are met first, so this one's lies among the other objects.
      const bool isOthers = resident->isBlock() && !ownedOnHost_.contains(resident->onHost());
      if (isOthers && isPartial_) isComplete = false;
      if (isOthers) continue;
      freed.insert(resident);
      goneOnHost_.add(resident->onHost());
    } else if (region.isBlock() && !ownedOnDevice_.contains(resident)) {
      if (isPartial_) isComplete = false;
      if (region.ownership == Ownership::Owned && reachedOnDevice_.contains(resident)) disowned.insert(resident);
    }
  }
}

void PullPlan::checkDeviceBlocks() {
  for (const Region& region : reached.regions) {
    const Resident* const resident = residents_.atDevice(region.address);
    if (!resident || resident->status == Resident::Status::Orphan) {
      const KernelBlock& block = *device.kernelBlockAt(region.address);
      const bool isOwned = block.use == KernelBlock::Use::Owned || block.use == KernelBlock::Use::Pool;
      if (isPartial_ && !isOwned && (region.ownership != Ownership::Pointee || region.size() != block.size))
        isComplete = false;
      if (!resident || region.ownership == Ownership::Inline) continue;
      if (!isOwned || (region.isBlock() && !isWritten(region.from)) || residents_.hostOnly.meets(resident->onDevice()))
        conflict(region, changedOnHost);
      continue;
    }
    if (!resident->isHeld() || region.ownership == Ownership::Inline) continue;
    const bool isAtStake =
        residents_.written.meets(resident->onDevice()) || (region.parent != format::none && isWritten(region.from));
    const bool isOnHost = region.isBlock() && resident->isBlock() ? ownedOnHost_.contains(resident->onHost())
                          : region.isBlock() || resident->ownership == Ownership::Owned
                              ? onHost_.meets(resident->onHost())
                              : !residents_.isAbandoned(*resident);
    if (!isOnHost && isAtStake) conflict(region, changedOnHost);
    // The host may not have built this object yet, or may count on other owners of it.
    const bool isForeign =
        region.isBlock() ? !ownedOnHost_.contains(resident->onHost())
                         : !region.plan->isFlat() && !onHost_.contains(region.bytes().movedBy(-resident->shift()));
    if (isPartial_ && isForeign && isAtStake) isComplete = false;
  }
}

/// A pointer that the traversal does not follow may lead to a block that only other objects would bring back.
void PullPlan::checkPointers() {
  if (state_.arenas.empty()) return;
  const AddressRanges holders = holdersAmong(reached.regions);
  for (const Region& region : reached.regions) {
    if (region.plan->words.empty() || region.isPacked) continue;
    forEachWord(region, device.at(region.address, region.size()),
                [&](std::uint64_t offset, Word::Kind kind, Address, Address anchor) {
                  if (holders.contains(region.address + offset)) return;
                  const KernelBlock* block = kind == Word::Kind::Object ? device.kernelBlockAt(anchor) : nullptr;
                  if (block && block->use == KernelBlock::Use::Unreached) isComplete = false;
                });
  }
}

/// Other threads and objects have shares too, so a count changes by the difference in the pointers that are pulled.
void PullPlan::countShareChanges() {
  std::set<const Resident*> inDoubt;
  for (const SharedPointer& share : reached.shares) {
    if (!isWritten(share.slot)) continue;
    shares[share.controlBlock] = shares[share.controlBlock] + share.counts();
    const Resident* const holder = residents_.atDevice(share.slot);
    const Resident* const block = residents_.atDevice(share.controlBlock);
    if (holder && holder->baseline && block && block->isHeld()) inDoubt.insert(block);
  }
  for (const SharedPointer& share : host_.shares) {
    if (!isReplaced(share.slot)) continue;
    const Resident* const block = residents_.holding(AddressRange::of(share.controlBlock, 1));
    if (!block) throw GraphError(std::string("cannot pull a shared_ptr: ") + changedOnHost);
    shares[block->device] = shares[block->device] - share.counts();
  }
  for (const Region& region : reached.regions)
    if (region.ownership == Ownership::Shared) shares.try_emplace(region.address);
  for (const Resident* resident : freed.list())
    if (resident->ownership == Ownership::Shared) shares.try_emplace(resident->device);
  for (const Resident* block : inDoubt) trustDeviceCounts(*block);

  for (const auto& [address, change] : shares) {
    const Resident* const block = residents_.atDevice(address);
    const bool isAlive = (block ? state_.deviceCounts(*block) : device.read<Counts>(address + countsOffset)).strong > 0;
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
void PullPlan::trustDeviceCounts(const Resident& controlBlock) {
  if (isPartial_) isComplete = false;
  // The owners together have one weak count.
  const auto weakPointers = [](Counts counts) { return counts.weak - (counts.strong > 0 ? 1 : 0); };
  const Counts now = state_.deviceCounts(controlBlock);
  shares[controlBlock.device] = {now.strong - controlBlock.counted.strong,
                                 weakPointers(now) - weakPointers(controlBlock.counted)};
}

std::int32_t PullPlan::ownersAfter(Address controlBlock) const {
  const Resident* const block = residents_.atDevice(controlBlock);
  return (block && block->isHeld() ? hostCounts(*block).strong : 0) + shares.at(controlBlock).strong;
}

bool PullPlan::isWritten(Address onDevice) const {
  const Resident* const resident = residents_.atDevice(onDevice);
  return !resident || !resident->isHeld() ||
         (residents_.written.contains(onDevice) && !residents_.hostOnly.contains(onDevice));
}

bool PullPlan::isReplaced(Address onHost) const {
  if (goneOnHost_.contains(onHost)) return true;
  const Resident* const resident = residents_.holding(AddressRange::of(onHost, 1));
  return resident && isWritten(onHost + resident->shift());
}

void PullPlan::conflict(const Region& onDevice, const char* reason) {
  isComplete = false;
  if (!isPartial_) Paths(state_.plans(), device, reached.regions).refuseHolder(onDevice, CopyError(reason));
}

}  // namespace rhizome::runtime::mirror
