#include "runtime/mirror/ownerless.hpp"

#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/handover.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// Gives up what is held of the host's `storage` without a container, but for `alive`.
void keepOnly(MirrorState& state, AddressRange storage, const AddressRanges& alive) {
  std::vector<Address> starts;
  for (const Resident* block : state.residents.overlapping(storage))
    if (!block->isBlock() && !block->isStatic()) starts.push_back(block->host);
  for (const Address start : starts) {
    Resident& block = *state.residents.atHost(start);
    AddressRanges dead;
    for (const AddressRange& part : alive.gaps(block.onHost().within(storage))) dead.add(part);
    block.spareElements.clear();
    dropElements(state, block, dead);
  }
}

/// The host may have refilled a plain array since views of it were sent. A long one is trusted if they were of its
/// length.
void resendUnwritten(ResidencyMap& residents, const Region& elements) {
  for (const Resident* block : residents.overlapping({elements.address, elements.limit()})) {
    if (block->isBlock() || block->isLoose || residents.written.meets(block->onDevice())) continue;
    const AddressRanges::List sent = residents.unsent.gaps(block->onDevice());
    if (block->size <= largestVariable || sent != AddressRanges::List{elements.bytes().movedBy(block->shift())})
      residents.leaveToHost(block->onDevice());
  }
}

Conflict refilledConflict(MirrorState& state, const Resident& block) {
  return Conflict(pathOfVariable(state, block.isLoose ? block.formerSlot : block.ownerSlot));
}

}  // namespace

void dropElements(MirrorState& state, Resident& block, const AddressRanges& dead) {
  ResidencyMap& residents = state.residents;
  const std::uint64_t shift = block.shift();
  std::vector<Region> links;
  std::vector<Region> remaining;
  AddressRanges listed;
  bool hasDeadRoots = false;
  for (const Region& root : residents.roots(state.plans(), block.onDevice())) {
    const AddressRange host = root.bytes().movedBy(-shift);
    hasDeadRoots = hasDeadRoots || dead.meets(host);
    for (const AddressRange& part : dead.inside(host)) {
      for (const Value& link : linksOf(root, part.movedBy(shift))) {
        if (!listed.meets(link.bytes)) links.push_back(link.region());
        listed.add(link.bytes);
      }
    }
    for (const AddressRange& part : dead.gaps(host))
      remaining.push_back({.address = part.start + shift, .plan = root.plan, .count = part.size() / root.plan->size});
  }
  if (!links.empty()) {
    residents.unpackIn(block.onDevice());
    Vacancy(state, std::move(links)).apply();
  }
  if (hasDeadRoots) {
    residents.removeRoots(block.onDevice());
    for (const Region& root : remaining) residents.addRoot(root);
  }
  for (const AddressRange& part : dead.inside(block.onHost())) {
    const AddressRange device = part.movedBy(shift);
    if (!residents.hostOnly.contains(device)) ++residents.generation;
    residents.variables.remove(part);
    residents.leaveToHost(device);
    residents.written.remove(device);
    residents.vacated.add(device);
    if (block.sample && block.isKnownAlive()) refreshFingerprint(block, part);
  }
}

void catchUpWith(MirrorState& state, const Rule& rule, Address slot) {
  const std::vector<Region> targets = targetsOf(Memory(), rule, slot);
  AddressRanges alive;
  for (const Region& target : targets)
    if (!target.isBookkeeping) alive.add(target.bytes());
  for (const Region& target : targets) {
    if (target.ownership != Ownership::Storage) continue;
    const AddressRange storage{target.address, target.limit()};
    const Resident* const block = state.residents.holding(storage);
    if (block && block->isKnownAlive() && block->ownerSlot != 0 && block->ownerSlot != slot)
      vacateVariables(state, std::array{block->ownerSlot});
    keepOnly(state, storage, alive);
  }
}

void growLoose(MirrorState& state, Resident& array, const Region& region) {
  ResidencyMap& residents = state.residents;
  if (region.isBlock() && array.fingerprint != 0 && array.isKnownAlive() && hasHostRefilled(residents, array)) {
    if (hasNewElements(state, array)) throw refilledConflict(state, array);
    residents.leaveToHost(array.onDevice());
    residents.written.remove(array.onDevice());
  }
  if (region.isBlock() && region.spare != array.spareBytes) array.hasNewLength = true;
  const AddressRange added{array.onHost().end - array.spareBytes, std::min(region.end(), array.onHost().end)};
  if (added.empty()) return;
  residents.leaveToHost(added.movedBy(array.shift()));
  residents.vacated.remove(added.movedBy(array.shift()));
  array.spareBytes -= added.size();
}

bool dropRefilled(MirrorState& state, const Layout& layout) {
  ResidencyMap& residents = state.residents;
  std::vector<Resident*> refilled;
  std::vector<Region> objects;
  for (const Segment& segment : layout.segments()) {
    Resident* const block = residents.holding(segment.bytes());
    if (!block || !block->isLoose) continue;
    const bool isRefilled =
        block->sample &&
        std::ranges::any_of(layout.regionsOf(&segment - layout.segments().data()), [&](std::uint32_t index) {
          return hasHostRefilled(residents, *block, layout.regions()[index].bytes());
        });
    if (!isRefilled && !block->hasNewLength) continue;
    const std::vector<Region> roots = residents.roots(state.plans(), block->onDevice());
    if (residents.written.meets(block->onDevice()) || Vacancy::withoutKeeping(state, {}, roots).losesResults()) {
      if (isRefilled) throw refilledConflict(state, *block);
      continue;
    }
    refilled.push_back(block);
    std::ranges::copy(roots, std::back_inserter(objects));
  }
  if (refilled.empty()) return false;
  Vacancy vacancy = Vacancy::withoutKeeping(state, {}, objects);
  for (Resident* block : refilled) vacancy.dropped.residents.insert(block);
  vacancy.apply();
  return true;
}

void refuseRefilled(MirrorState& state, const Region& pulled) {
  const Resident* const block = state.residents.atDevice(pulled.address);
  if (!block || !block->isHeld() || !block->isKnownAlive() || !state.residents.written.meets(block->onDevice())) return;
  const Resident* const holder = block->fingerprint == 0 ? nullptr : state.residents.atHost(block->ownerSlot);
  const bool isRowOfLoose = holder && holder->isLoose;
  const bool hasChanged = block->isLoose || isRowOfLoose ? hasHostRefilled(state.residents, *block)
                                                         : pulled.isBlock() && hasHostRelinked(*block, *pulled.plan);
  if (!hasChanged) return;
  if (hasNewElements(state, *block)) throw refilledConflict(state, isRowOfLoose ? *holder : *block);
  state.residents.written.remove(block->onDevice());
}

std::vector<std::uint32_t> prepareAdoption(MirrorState& state, const Layout& layout) {
  std::vector<std::uint32_t> adopted;
  for (std::uint32_t index = 0; index < layout.segments().size(); ++index) {
    const Segment& segment = layout.segments()[index];
    const Region& owner = layout.regions()[segment.owner];
    // A container that is not about to be sent does not get the block on the device.
    if (segment.ownership != Ownership::Storage || owner.parent == format::none ||
        std::ranges::all_of(state.residents.overlapping(segment.bytes()), &Resident::isBlock) ||
        state.residents.holdsSlot(owner.from))
      continue;
    adopted.push_back(index);
    // A traversal does not list the elements of a deque unless they have pointers.
    if (owner.isBookkeeping && std::ranges::all_of(state.residents.overlapping(segment.bytes()), &Resident::isPlain))
      continue;
    AddressRanges alive;
    for (const std::uint32_t region : layout.regionsOf(index))
      if (!layout.regions()[region].isBookkeeping && !layout.regions()[region].isBorrowed())
        alive.add(layout.regions()[region].bytes());
    if (segment.isPlain) resendUnwritten(state.residents, owner);
    keepOnly(state, segment.bytes(), alive);
  }
  return adopted;
}

}  // namespace rhizome::runtime::mirror
