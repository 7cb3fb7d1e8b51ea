#include "runtime/mirror/pull.hpp"

#include "format/memory_resources.hpp"
#include "runtime/marshal/byte_storage.hpp"
#include "runtime/marshal/reader.hpp"
#include "runtime/mirror/eviction.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/freed_blocks.hpp"
#include "runtime/mirror/ownerless.hpp"
#include "runtime/mirror/pool_memory.hpp"
#include "runtime/mirror/pull_plan.hpp"
#include "runtime/mirror/resident_roots.hpp"
#include "runtime/mirror/upload.hpp"
#include "runtime/support/heap_blocks.hpp"
#include "runtime/types/key_order.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// A kernel's objects may stay in byte storage between launches, but cannot come back. Throws `GraphError`.
void refuseDeviceObjectsInBytes(MirrorState& state, const MirrorView& device, std::span<const Region> regions) {
  if (!state.plans().program()->storageUse.writes()) return;
  ResidencyMap& residents = state.residents;
  const auto isSuspect = [&](std::uint32_t index) {
    const Resident* const home = residents.atDevice(regions[index].address);
    if (!home) return true;
    return home->status != Resident::Status::Parameters && residents.storage.meets(home->onDevice()) &&
           (!home->isHeld() || residents.written.meets(home->onDevice()));
  };
  HostMappings mappings;
  const auto isNewPointer = [&](std::uint32_t /*index*/, Address word, Address value) {
    if (!residents.atDevice(value) && !state.arenas.contains(value) &&
        !isSymbolicPointer(state.plans(), value, mappings))
      return false;
    const Resident* const home = residents.atDevice(word);
    return !home || !home->isHeld() || Memory().read(word - home->shift()) != value;
  };
  if (const auto found = StorageSearch{state.plans(), device, regions, isSuspect, isNewPointer}.run())
    Paths(state.plans(), device, regions).refuse(found->region, found->word, CopyError(devicePointerInBytes));
}

bool isFromOwnAllocator(const Resident& controlBlock) {
  return controlBlock.ownership == Ownership::Shared && controlBlock.form.hasAllocator &&
         controlBlock.form.resource == 0;
}

class Puller {
 public:
  Puller(MirrorState& state, PullPlan& plan)
      : state_(state), residents_(state.residents), plan_(plan), device_(plan.device), regions_(plan.reached.regions) {}

  void run() {
    refuseDeviceObjectsInBytes(state_, device_, regions_);
    if (!residents_.variables.empty())
      for (const Region& region : regions_) {
        refuseRefilled(state_, region);
        refuseBlockInVariable(region);
      }
    reader_.relocate(regions_, [&](Address node) {
      const Resident* const resident = residents_.atDevice(node);
      return resident ? resident->rank : 0;
    });
    checkResourceBlocks();
    listCopies();
    listCountChanges();
    reader_.changesShape = true;
    reader_.apply();
    for (const auto& [baseline, device] : baselines_)
      std::memcpy(baseline, state_.buffer.at(device.start), device.size());
    state_.hasDelivered = true;
    if (state_.record) record();
    reader_.swapPointers();

    refreshVariables();
    refreshFingerprints();
    for (const AddressRange& part : pulled_.inside(allAddresses)) residents_.written.remove(part);
    for (const auto& [block, change, isAlive] : heldCounts_) {
      block->counted = block->counted + change;
      block->hasExpired = !isAlive;
    }
    for (const Region& region : plan_.filled) {
      residents_.addRoot(region);
      residents_.untyped.remove(region.bytes());
      ++residents_.generation;
    }
    adoptKernelBlocks();
    dropDead();
    for (const Address block : dying_) releaseShare(block);
  }

 private:
  void refuseBlockInVariable(const Region& block) const {
    if (!block.hasAllocator || block.ownership != Ownership::Inline || block.plan->isFlat()) return;
    const Resident* const home = residents_.atDevice(block.address);
    if (!home || !home->isHeld()) return;
    const Variable* const variable = residents_.variables.holding(block.bytes().movedBy(-home->shift()));
    if (variable && variable->bytes.size() > block.size())
      Paths(state_.plans(), device_, regions_).refuseHolder(block, CopyError(poolIsVariable));
  }

  void checkResourceBlocks() const {
    for (const Region& region : regions_) {
      const KernelBlock* const block = region.resource != 0 ? device_.kernelBlockAt(region.address) : nullptr;
      if (!block) continue;
      // A resource that has been released gives out the addresses of blocks whose containers have ended.
      for (const Resident* held : residents_.overlapping(AddressRange::of(block->host, block->size)))
        Paths(state_.plans(), device_, regions_)
            .refuseHolder(region, CopyError(held->isBlock() ? changedOnHost : bufferIsHeld));
    }
    for (const Resident* block : plan_.freed.list())
      if (formOfFreed(state_.headerOf(block->device), block->form).source == format::resourceForm)
        throw GraphError(std::string("cannot pull a block: ") + freedThroughResource);
  }

  /// The two sides link the nodes of such a container differently, so either all of its links come back or none.
  void addLinksOfKeyedContainers(AddressRanges& wanted) const {
    forEachKeyedContainer(state_.plans(), device_, regions_,
                          [&](std::uint32_t, const KeyOrder& order, auto& container) {
                            const std::vector<AddressRange> links = order.linksOf(container);
                            if (std::ranges::none_of(links, [&](AddressRange part) { return wanted.meets(part); }))
                              return;
                            for (const AddressRange& part : links) wanted.add(part);
                          });
  }

  /// While the cache has the host's pointers. The host's own bytes may have changes that the device lacks.
  void record() {
    for (const KernelBlock& block : device_.kernelBlocks())
      if (block.host != 0) state_.record->drop(AddressRange::of(block.host, block.size));
    for (const HostCopy& copy : reader_.copies)
      state_.record->note(AddressRange::of(copy.host, copy.device.size()), state_.buffer.at(copy.device.start));
    for (const Download& array : reader_.direct)
      state_.record->note(AddressRange::of(addressOf(array.bytes.data()), array.bytes.size()));
  }

  void refreshVariables() {
    for (const Variable* variable : residents_.variables.overlapping(allAddresses)) {
      const std::uint64_t shift = residents_.holding(variable->bytes)->shift();
      for (const AddressRange& pulled : pulled_.inside(variable->bytes.movedBy(shift)))
        for (const AddressRange& part : residents_.written.inside(pulled))
          residents_.variables.refresh(part.movedBy(-shift));
    }
  }

  void refreshFingerprints() {
    for (const Region& region : regions_) {
      Resident* const block = residents_.atDevice(region.address);
      if (!block || !block->isHeld() || (!block->sample && block->fingerprint == 0)) continue;
      for (const AddressRange& written : residents_.written.inside(region.bytes()))
        for (const AddressRange& part : residents_.hostOnly.gaps(written))
          refreshFingerprint(*block, part.movedBy(-block->shift()));
    }
  }

  void listCopies() {
    AddressRanges wanted;
    for (const auto& array : plan_.packed) {
      array->addDownloads(residents_.written, reader_.streams);
      pulled_.add(array->allocation);
    }
    for (const Region& region : regions_) {
      const Resident* const resident = residents_.atDevice(region.address);
      if (resident && resident->status == Resident::Status::Parameters) continue;
      if (!resident || !resident->isHeld()) {
        wanted.add(region.bytes());
        const KernelBlock& block = *device_.kernelBlockAt(region.address);
        // What lies around a borrowed object, such as the count before an array, is part of it.
        if (block.use != KernelBlock::Use::Owned || region.ownership == Ownership::Owned)
          wanted.add(AddressRange::of(block.address, block.size));
        continue;
      }
      pulled_.add(region.isBlock() ? resident->allocation : region.bytes());
      if (region.isPacked) continue;
      for (const AddressRange& part : residents_.written.inside(region.bytes())) wanted.add(part);
    }
    addLinksOfKeyedContainers(wanted);
    for (const Region& region : regions_)
      if (region.ownership == Ownership::Shared)
        wanted.remove(AddressRange::of(region.address + countsOffset, sizeof(Counts)));

    for (const auto& array : plan_.packed)
      if (!array->rows.isOfArray())
        array->rows.forEachWord(array->holder(), [&](Address word, const Word& /*kind*/) {
          wanted.remove(AddressRange::of(word, sizeof(Address)));
        });

    std::vector<AddressRange> cached;
    for (const AddressRange& whole : wanted.inside(allAddresses))
      for (const AddressRange& part : residents_.hostOnly.gaps(whole)) addCopies(part, cached);
    state_.buffer.prefetch(cached);
  }

  /// Only statics lie side by side, so most parts are of one block.
  void addCopies(AddressRange part, std::vector<AddressRange>& cached) {
    while (!part.empty()) {
      const Resident* const resident = residents_.atDevice(part.start);
      const bool isNew = !resident || !resident->isHeld();
      const AddressRange piece = isNew ? part : part.within(resident->onDevice());
      const Address host = device_.toHost(Word::Kind::Object, piece.start, piece.start);
      std::byte* const baseline = !isNew && resident->baseline ? resident->baselineAt(host) : nullptr;
      if (piece.size() >= largeBytes && !baseline && !withPointers().meets(piece)) {
        reader_.direct.push_back({piece.start, {hostBytes(host), piece.size()}});
      } else {
        reader_.copies.push_back({piece, host, isNew ? nullptr : baseline ? baseline : hostBytes(host)});
        if (baseline) baselines_.emplace_back(baseline, piece);
        appendRange(cached, piece);
      }
      part.start = piece.end;
    }
  }

  const AddressRanges& withPointers() {
    if (!withPointers_) {
      withPointers_.emplace();
      for (const Region& region : regions_)
        if (!region.plan->words.empty()) withPointers_->add(region.bytes());
    }
    return *withPointers_;
  }

  void listCountChanges() {
    for (auto [address, change] : plan_.shares) {
      const Address host = device_.toHost(Word::Kind::Object, address, address);
      if (host == 0) continue;
      Resident* const resident = residents_.atDevice(address);
      const bool isHeld = resident && resident->isHeld();
      if (isHeld && isFromOwnAllocator(*resident) && !state_.isFreed(*resident) &&
          state_.deviceCounts(*resident).weak == 0)
        throw GraphError("cannot pull a shared_ptr: its allocator has kept its block for reuse; use a std::pmr pool");
      const bool isAlive =
          (isHeld ? state_.deviceCounts(*resident) : device_.read<Counts>(address + countsOffset)).strong > 0;
      // The device has dropped the last owner without knowing that it was the last, so the host must destroy the
      // object.
      const bool isDying = isAlive && plan_.ownersAfter(address) == 0;
      if (!isHeld) countsAt(host) = {};
      const bool wasAlive = loadCounts(hostBytes(host)).strong > 0;
      change = change + Counts{isDying ? 1 : 0, (isAlive ? 1 : 0) - (wasAlive ? 1 : 0)};
      reader_.counts.push_back({host, change});
      if (isHeld) heldCounts_.push_back({resident, change, isAlive});
      if (isDying) dying_.push_back(host);
    }
  }

  /// The blocks that kernels allocated become residents where they are.
  void adoptKernelBlocks() {
    ResidentSet adopted;
    for (const KernelBlock& block : device_.kernelBlocks()) {
      if (block.host == 0) continue;
      Resident* resident = residents_.atDevice(block.address);
      if (resident) {
        resident->host = block.host;
        resident->ownership = Ownership::Pointee;
        resident->isFreedOnHost = nullptr;
        resident->sample = nullptr;
        residents_.setStatus(*resident, Resident::Status::Held);
      } else {
        const std::uint64_t room = state_.headerOf(block.address).granules * format::granule;
        Resident made{{block.host, block.address, block.size},
                      {block.address - sizeof(format::BlockHeader), block.address + room},
                      block.form,
                      Ownership::Pointee,
                      block.form.alignmentBits};
        made.isInArena = true;
        resident = &residents_.add(made);
        state_.setState(block.address, format::BlockHeader::State::FromHost);
      }
      adopted.insert(resident);
      residents_.written.remove(resident->allocation);
      ++residents_.generation;
    }
    for (const Region& region : regions_) {
      Resident& resident = *residents_.atDevice(region.address);
      noteRegion(region, resident, adopted.contains(&resident));
    }
    for (Resident* resident : plan_.disowned.list()) residents_.setOwnership(*resident, Ownership::Pointee);
  }

  void noteRegion(const Region& region, Resident& resident, bool isNew) {
    resident.isPlain = resident.isPlain && region.plan->isPlain();
    if (!resident.isHeld() || region.ownership == Ownership::Inline) return;
    if (region.isBlock() && region.parent != format::none && (isNew || plan_.isOnHost(resident))) {
      if (region.ownership == Ownership::Storage && resident.ownership != Ownership::Storage)
        residents_.removeRoots(resident.onDevice());
      const Address slot = region.from - residents_.atDevice(region.from)->shift();
      const bool isSameArray = !isNew && resident.ownerSlot == slot && resident.spareBytes == region.spare;
      const std::size_t fingerprint = resident.fingerprint;
      noteOwner(residents_, resident, region, slot);
      // The device still lacks what the host has changed in elements that did not come back.
      if (isSameArray && fingerprint != 0) resident.fingerprint = fingerprint;
    }
    if (!isNew) return;
    if (!resident.isBlock()) watchForFree(residents_, resident);
    if (region.ownership == Ownership::Shared) {
      resident.counted = hostCounts(resident);
      resident.hasExpired = resident.counted.strong == 0;
    }
    if (region.ownership != Ownership::Storage && (region.isBlock() || !resident.isBlock())) residents_.addRoot(region);
  }

  /// Whether its heap block also holds a control block, as that of `make_shared<T[]>` does.
  [[nodiscard]] bool hasControlBlock(const Resident& elements) const {
    const std::optional<HeapBlock> block = heapBlockAt(elements.host);
    return block && !residents_.controlBlocks({elements.host + 1, block->start + block->size}).empty();
  }

  void dropDead() {
    std::vector<Block> blocks = plan_.replaced;
    // The mirror's own weak count is the last in a control block, and frees it.
    for (const Resident* resident : plan_.freed.list())
      if (resident->ownership != Ownership::Shared && !hasControlBlock(*resident))
        blocks.push_back({resident->host, formOfFreed(state_.headerOf(resident->device), resident->form)});
    // The user's allocator has taken such a block back on the device, so the host must not give it back again.
    for (const Resident* resident : plan_.freed.list()) {
      if (!isFromOwnAllocator(*resident) || hostCounts(*resident).weak != 0) continue;
      adjustCounts(resident->host, {0, 1});
      blocks.push_back({resident->host, formOf(state_.headerOf(resident->device))});
    }
    OwnedBlocks dead;
    dead.residents = plan_.freed;
    for (Resident* resident : plan_.lost) dead.residents.insert(resident);
    release(state_, dead);
    for (const Block& block : blocks) freeBlock(block.address, block.form);
  }

  struct HeldCounts {
    Resident* block;
    Counts change;
    bool isAlive;
  };

  MirrorState& state_;
  ResidencyMap& residents_;
  PullPlan& plan_;
  const MirrorView& device_;
  std::span<const Region> regions_;
  Reader reader_{device_};
  AddressRanges pulled_;
  std::optional<AddressRanges> withPointers_;
  std::vector<std::pair<std::byte*, AddressRange>> baselines_;  ///< To be brought up to date from the cache.
  std::vector<HeldCounts> heldCounts_;
  std::vector<Address> dying_;
};

void makePlan(MirrorState& state, std::optional<std::span<const Region>> entries, std::optional<PullPlan>& plan) {
  withPacking(state, [&](Packing& packing) { plan.emplace(state, packing, entries); });
}

/// Returns false if it only took the host's changes to variables, after which other entries may be needed.
bool tryPull(MirrorState& state, std::span<const Region> entries) {
  if (entries.empty()) return true;
  for (const Region& entry : entries)
    if (state.isFreed(*state.residents.atHost(entry.address)))
      throw GraphError(std::string("cannot copy the object: ") + freedOnDevice);
  std::optional<PullPlan> plan;
  makePlan(state, entries, plan);
  for (const Region& variable : plan->changedVariables) followHost(state, variable.bytes());
  if (!plan->changedVariables.empty()) return false;
  if (plan->isComplete)
    Puller(state, *plan).run();
  else
    pullEverything(state);
  return true;
}

}  // namespace

void pull(MirrorState& state, std::span<const Region> entries) {
  if (!tryPull(state, entries) && !tryPull(state, entries)) pullEverything(state);
}

void pullObject(MirrorState& state, const Region& object) {
  refuseStaleArrays(state, object);
  lookAt(state, object);
  // Each round follows one more level of references.
  constexpr int mostRounds = 8;
  for (int round = 0; round < mostRounds; ++round)
    if (tryPull(state, heldRegionsOf(state, object))) return;
  pullEverything(state);
}

void pullEverything(MirrorState& state) {
  refuseStaleArrays(state);
  if (state.residents.written.empty()) return;
  checkAllVariables(state);
  std::optional<PullPlan> plan;
  makePlan(state, std::nullopt, plan);
  Puller(state, *plan).run();
  state.residents.written = {};
  sweepExpired(state);
}

}  // namespace rhizome::runtime::mirror
