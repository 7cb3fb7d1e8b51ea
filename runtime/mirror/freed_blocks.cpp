#include "runtime/mirror/freed_blocks.hpp"

#include <utility>

#include "runtime/mirror/dangling_pointers.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/handover.hpp"
#include "runtime/mirror/mirror_view.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The live block at the end of a chain of reallocations; null if the container has ended.
std::shared_ptr<const BlockWatch> latestOf(std::shared_ptr<const BlockWatch> block) {
  while (block && *block) block = block->successor;
  return block;
}

std::vector<Resident*> freedResidents(MirrorState& state) {
  std::vector<Resident*> freed;
  for (const Address device : state.residents.watched()) {
    Resident* const resident = state.residents.atDevice(device);
    if (resident->isFreedOnHost && *resident->isFreedOnHost && resident->isHeld()) freed.push_back(resident);
  }
  return freed;
}

/// Whether the host's copy of a freed array lacks something that the device has.
bool hasResults(MirrorState& state, const Resident& array, const BlockWatch& copy) {
  const AddressRanges& written = state.residents.written;
  if (!array.isPlain) {
    if (array.spareBytes == array.size) return false;
    return written.meets(array.onDevice()) ||
           std::ranges::any_of(state.residents.packedIn(array.onDevice()),
                               [&](const PackedArray* packed) { return written.meets(packed->allocation); });
  }
  if (!hasNewElements(state, array)) return false;
  const Address first = array.device + (array.isFreedOnHost->start + copy.array.offset - array.host);
  const AddressRange elements = AddressRange::of(first, copy.array.size).within(array.onDevice());
  return std::ranges::any_of(written.inside(elements), [&](AddressRange part) {
    return std::memcmp(state.buffer.read(part), hostBytes(copy.start + copy.array.offset + (part.start - first)),
                       part.size()) != 0;
  });
}

/// Whether the host's container has moved its elements to `copy`, which is the latest successor of its block.
bool isReallocation(const Resident& array, const BlockWatch& copy, const HeldLink* owner) {
  if (array.ownerSlot != 0 && peekAddress(array.ownerSlot) == copy.start) {
    if (!array.sample || !owner || owner->host != array.ownerSlot || !owner->region.plan->rule->rowForm().element)
      return true;
    const std::vector<Region> now = targetsOf(Memory(), *owner->region.plan->rule, array.ownerSlot);
    return now.empty() || now[0].limit() > copy.start + copy.size || mayHaveMovedTo(array, now[0]);
  }
  // The container is unknown, so only the bytes speak for it, and a few may be equal by chance.
  constexpr std::uint64_t fewBytes = 64;
  const BlockWatch& old = *array.isFreedOnHost;
  return old.array.isPlain && copy.size >= old.array.offset + old.array.size &&
         (old.array.size >= fewBytes || old.successor->size == 2 * old.size);
}

class Sweep {
 public:
  Sweep(MirrorState& state, std::vector<Resident*> freed) : state_(state), freed_(std::move(freed)) {
    std::set<Address> slots;
    for (const Resident* resident : freed_) {
      const Resident* const holder = state.residents.holding(AddressRange::of(resident->ownerSlot, 1));
      if (holder && (!holder->isFreedOnHost || holder->isKnownAlive())) slots.insert(resident->ownerSlot);
    }
    const bool needsPaths =
        std::ranges::any_of(freed_, [](const Resident* one) { return latestOf(one->isFreedOnHost) != nullptr; });
    owners_ = heldLinksAt(state, slots, needsPaths ? &paths_ : nullptr);
    if (needsPaths) noteStaleArrays();
  }

  void run() {
    ResidencyMap& residents = state_.residents;
    const std::vector<AddressRange> ended = state_.record ? endedOwnersOf(state_, freed_) : std::vector<AddressRange>();
    std::vector<Region> links;
    for (const HeldLink& owner : owners_)
      if (!hasOtherBlocks(state_, owner) || !keepsBlocks(owner)) links.push_back(owner.region);
    std::vector<Region> dead;
    for (const Resident* resident : freed_)
      if (!resident->isBlock())
        std::ranges::copy(residents.roots(state_.plans(), resident->onDevice()), std::back_inserter(dead));
    Vacancy vacancy(state_, std::move(links), dead);
    for (Resident* resident : freed_) {
      if (!resident->isBlock() || state_.isFreed(*resident)) vacancy.dropped.residents.insert(resident);
      // A kernel has handed it to another owner, for which a pull will make a new block.
      if (!vacancy.dropped.residents.contains(resident)) residents.setStatus(*resident, Resident::Status::Orphan);
    }
    state_.noteLostTargets(vacancy.apply());
    for (const AddressRange& object : ended) residents.lostTargets.remove(object);
  }

 private:
  /// Whether the host has freed only some nodes of a container. If kernels changed it too, a pull must find that.
  [[nodiscard]] bool keepsBlocks(const HeldLink& owner) const {
    const AddressRange host = AddressRange::of(owner.host, owner.region.size());
    return std::ranges::any_of(targetsOf(MirrorView(state_), owner.region), [&](const Region& target) {
      const Resident* const block = target.isBlock() ? state_.residents.atDevice(target.address) : nullptr;
      return block && block->isKnownAlive() && host.contains(AddressRange::of(block->ownerSlot, 1));
    });
  }

  void noteStaleArrays() {
    std::map<Address, std::size_t> byHost;
    for (std::size_t index = 0; index < owners_.size(); ++index) byHost[owners_[index].host] = index;
    for (const Resident* array : freed_) {
      const std::shared_ptr<const BlockWatch> copy = latestOf(array->isFreedOnHost);
      if (!copy) continue;
      const auto owner = byHost.upper_bound(array->ownerSlot);
      const HeldLink* link = owner == byHost.begin() ? nullptr : &owners_[std::prev(owner)->second];
      if (link && array->ownerSlot >= link->host + link->region.size()) link = nullptr;
      const bool hasChanged =
          state_.isFreed(*array) || (link && hasOtherBlocks(state_, *link)) || hasResults(state_, *array, *copy);
      if (hasChanged && isReallocation(*array, *copy, link))
        state_.staleArrays.push_back({copy, link ? paths_[link - owners_.data()] : ""});
    }
  }

  MirrorState& state_;
  std::vector<Resident*> freed_;
  std::vector<HeldLink> owners_;
  std::vector<std::string> paths_;  ///< Of those.
};

/// Returns whether it unpacked any.
bool unpackIfRowsAreFreed(MirrorState& state) {
  const std::vector<std::shared_ptr<PackedArray>> arrays = state.residents.packed();
  for (const auto& array : arrays)
    if (array->watch && array->watch->isAnyFreed()) state.residents.unpack(*array);
  return state.residents.packed().size() != arrays.size();
}

void updateStaleArrays(MirrorState& state) {
  for (StaleArray& array : state.staleArrays) array.block = latestOf(array.block);
  std::erase_if(state.staleArrays, [](const StaleArray& array) { return !array.block; });
}

bool meetsStaleArray(AddressRange host, const StaleArray& array) {
  return host.meets(AddressRange::of(array.block->start, array.block->size));
}

AddressRanges memoryOf(MirrorState& state, const Region& object) {
  AddressRanges memory;
  const Plans& plans = state.view.module().plans(nullptr);
  for (const Region& region : traverseUnused(plans, HostMemory(state), {&object, 1}).regions)
    memory.add({region.address, region.limit()});
  return memory;
}

}  // namespace

void sweepFreed(MirrorState& state) {
  if (state.record) noteFreedResidents(state);
  const std::uint64_t frees = watchedFrees();
  const bool hasUnpacked = unpackIfRowsAreFreed(state);
  if (std::exchange(state.freesSeen, frees) == frees && !hasUnpacked) return;
  updateStaleArrays(state);
  if (freedResidents(state).empty()) return;
  sweepExpired(state);
  if (std::vector<Resident*> freed = freedResidents(state); !freed.empty()) Sweep(state, std::move(freed)).run();
}

void refuseStaleArrays(MirrorState& state, AddressRange host) {
  for (const StaleArray& array : state.staleArrays)
    if (meetsStaleArray(host, array)) throw Conflict(array.path, changedOnHost);
}

void refuseStaleArrays(MirrorState& state, const Region& object) {
  if (state.staleArrays.empty()) return;
  for (const AddressRange& part : memoryOf(state, object).list()) refuseStaleArrays(state, part);
}

void acceptStaleArrays(MirrorState& state, const Region& object) {
  if (state.staleArrays.empty()) return;
  for (const AddressRange& part : memoryOf(state, object).list())
    std::erase_if(state.staleArrays, std::bind_front(meetsStaleArray, part));
}

}  // namespace rhizome::runtime::mirror
