#include "runtime/mirror/dangling_pointers.hpp"

#include "runtime/mirror/unpushed_changes.hpp"

namespace rhizome::runtime::mirror {
namespace {

constexpr const char* leadsToFreedBlock =
    "it leads to memory that the host has freed while a mirror held it; point it elsewhere, and push it";

/// The host's graph, as far as a launch would go into it.
class LiveGraph final : public HostMemory {
 public:
  LiveGraph(MirrorState& state, Address kernel) : HostMemory(state), kernel_(AddressRange::of(kernel, 1)) {}

  /// An object outside the heap, but for the kernel, may have ended along with its blocks, and then has any bytes.
  [[nodiscard]] const std::byte* at(Address address, std::uint64_t size) const override {
    ResidencyMap& residents = state_.residents;
    const AddressRange host = AddressRange::of(address, size);
    const Resident* const home = hasRefused ? nullptr : residents.holding(host);
    if (home && !home->isBlock() && !home->isFreedOnHost && !home->onHost().contains(kernel_) &&
        !residents.variables.holding(host) && residents.vacated.meets(host.movedBy(home->shift())) &&
        state_.record->hasChange(host, hostBytes(address), [](Address, std::byte) { return true; }))
      refuse(changedWithoutPush);
    return hostBytes(address);
  }

  [[nodiscard]] bool admit(Region& region) const override {
    if (region.ownership == Ownership::Inline || region.parent == format::none) return true;
    // The device does not see a held pointer's new value, which the launch's other check will report.
    if (state_.residents.holdsSlot(region.from) && !homeOf(region) &&
        !state_.residents.variables.holding(AddressRange::of(region.from, 1)))
      return false;
    if (region.count != 0 && !region.mayBeUninitialized && state_.record->isFreed(region.address))
      refuse(leadsToFreedBlock);
    const bool isInDoubt = region.ownership == Ownership::Pointee && (region.isIndexed || region.mayBeUninitialized);
    return region.ownership != Ownership::Interior && (!isInDoubt || homeOf(region));
  }

  void reachArray(const Region& /*pointer*/, Tracer& /*tracer*/) const override {}

  mutable bool hasRefused = false;

 private:
  [[noreturn]] void refuse(const char* reason) const {
    hasRefused = true;
    throw CopyError(reason);
  }

  AddressRange kernel_;  ///< Its first byte.
};

}  // namespace

void noteFreedResidents(MirrorState& state) {
  state.record->dropReused();
  if (state.freesSeen == watchedFrees()) return;
  for (const Address device : state.residents.watched()) {
    Resident& resident = *state.residents.atDevice(device);
    resident.isStillFree = resident.isHeld() && resident.isFreedOnHost && *resident.isFreedOnHost &&
                           !heapBlockAt(resident.isFreedOnHost->start);
  }
  for (const Address device : state.residents.watched())
    if (const Resident& resident = *state.residents.atDevice(device); resident.isStillFree)
      state.record->noteFreed(AddressRange::of(resident.isFreedOnHost->start, resident.isFreedOnHost->size));
}

std::vector<AddressRange> endedOwnersOf(MirrorState& state, std::span<Resident* const> freed) {
  const auto holderOf = [&](const Resident* block) {
    return state.residents.holding(AddressRange::of(block->ownerSlot, 1));
  };
  std::set<const Resident*> ended;
  for (const Resident* block : freed)
    if (const Resident* const holder = holderOf(block);
        holder && !holder->isFreedOnHost && block->isFreedOnHost->hasEndedWithOwner)
      ended.insert(holder);
  if (ended.empty()) return {};
  for (const Resident* block : state.residents.listOnHost())
    if (block->isKnownAlive()) ended.erase(holderOf(block));
  std::vector<AddressRange> objects;
  std::ranges::transform(ended, std::back_inserter(objects), &Resident::onDevice);
  return objects;
}

void refuseDanglingPointers(MirrorState& state, const TypeHandle& kernel, const void* object) {
  if (!state.record->hasFreed() && state.residents.vacated.empty()) return;
  const Plans& plans = kernel.module->plans(state.view.narrowed(kernel).program);
  const LiveGraph host(state, addressOf(object));
  try {
    std::ignore = traverse(plans, host, rootsOf(plans, kernel.type, object), Follow::KnownArrays);
  } catch (const GraphError& error) {
    // Any other error is for the launch's own search to report.
    if (host.hasRefused) throw Conflict(error);
  }
}

}  // namespace rhizome::runtime::mirror
