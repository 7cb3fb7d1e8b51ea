#include "runtime/mirror/residency_map.hpp"

namespace rhizome::runtime::mirror {
namespace {

/// The last resident that starts at or before `address`, if it reaches that far.
Resident* residentAt(const SortedMap<Resident*>& index, Address address) {
  const auto found = index.floor(address);
  return found != index.end() && address - found->key <= found->value->size ? found->value : nullptr;
}

void eraseEntry(SortedMap<Resident*>& index, Address key, const Resident& resident) {
  auto entry = index.from(key);
  while (entry->value != &resident) ++entry;
  index.erase(entry);
}

}  // namespace

Counts hostCounts(const Resident& controlBlock) { return loadCounts(hostBytes(controlBlock.host)) - Counts{0, 1}; }

ResidencyMap::~ResidencyMap() {
  for (const auto& [address, resident] : controlBlocks_) releaseWeakShare(address);
}

Resident& ResidencyMap::add(const Resident& resident) {
  if (unused_.empty()) unused_.push_back(&residents_.emplace_back());
  Resident& added = *unused_.back() = resident;
  unused_.pop_back();
  byDevice_.insert(added.device, &added);
  if (added.status != Resident::Status::Orphan) attach(added);
  reindex(added);
  return added;
}

void ResidencyMap::reindex(const Resident& resident) {
  if (resident.isWhole)
    partial_.erase(resident.device);
  else
    partial_.insert(resident.device);
  if (resident.isFreedOnHost) watched_.insert(resident.device);
}

void ResidencyMap::remove(Resident& resident) {
  if (resident.isHeld()) variables.remove(resident.onHost());
  erase(resident);
}

void ResidencyMap::erase(Resident& resident) {
  unpackIn(resident.onDevice());
  if (resident.isHeld()) detach(resident);
  removeRoots(resident.onDevice());
  forgetRanges(resident.allocation);
  for (std::set<Address>* set : {&partial_, &watched_}) set->erase(resident.device);
  eraseEntry(byDevice_, resident.device, resident);
  resident = {};
  unused_.push_back(&resident);
}

void ResidencyMap::forgetRanges(AddressRange device) {
  for (AddressRanges* set : {&written, &unsent, &hostOnly, &vacated, &untyped, &lostTargets}) set->remove(device);
}

void ResidencyMap::setStatus(Resident& resident, Resident::Status status) {
  unpackIn(resident.onDevice());
  if (resident.isHeld() && status != Resident::Status::Held) variables.remove(resident.onHost());
  if (resident.isHeld()) detach(resident);
  resident.status = status;
  if (resident.isHeld()) attach(resident);
  if (status != Resident::Status::Orphan) return;
  removeRoots(resident.onDevice());
  ++generation;
}

void ResidencyMap::setOwnership(Resident& resident, Ownership ownership) {
  if (resident.ownership == ownership) return;
  if (resident.isHeld()) detach(resident);
  resident.ownership = ownership;
  if (resident.isHeld()) attach(resident);
}

void ResidencyMap::merge(Resident& part, std::uint64_t distance) {
  for (AddressRanges* set : {&written, &unsent, &hostOnly, &vacated, &untyped, &lostTargets, &storage})
    set->move(part.onDevice(), distance);
  const std::vector<Root> moved = roots_.values(part.onDevice());
  erase(part);
  for (const auto& [address, size, type] : moved) roots_.insert(address + distance, {address + distance, size, type});
  ++generation;
}

void ResidencyMap::attach(Resident& resident) {
  byHost_.insert(resident.host, &resident);
  if (resident.ownership != Ownership::Shared) return;
  controlBlocks_.insert(resident.host, &resident);
  adjustCounts(resident.host, {0, 1});
}

void ResidencyMap::detach(Resident& resident) {
  eraseEntry(byHost_, resident.host, resident);
  if (resident.ownership != Ownership::Shared) return;
  eraseEntry(controlBlocks_, resident.host, resident);
  releaseWeakShare(resident.host);
}

template <class Test>
bool ResidencyMap::unpackIf(Test test) {
  const std::size_t before = packed_.size();
  for (std::size_t index = before; index-- > 0;)
    if (test(*packed_[index])) unpack(*packed_[index]);
  return packed_.size() != before;
}

Resident* ResidencyMap::atHost(Address address) {
  Resident* const found = residentAt(byHost_, address);
  if (found && address < found->onHost().end) return found;
  const bool isInRow = unpackIf([&](const PackedArray& array) { return array.rows.meets({address - 1, address + 1}); });
  return isInRow ? residentAt(byHost_, address) : found;
}

Resident* ResidencyMap::atDevice(Address address) {
  if (Resident* const found = residentAt(byDevice_, address)) return found;
  const AddressRange byte = AddressRange::of(address, 1);
  const bool isInRow = unpackIf([&](const PackedArray& array) { return array.allocation.meets(byte); });
  return isInRow ? residentAt(byDevice_, address) : nullptr;
}

std::optional<Mapping> ResidencyMap::mappingAt(Address device) const {
  for (const auto& array : packed_)
    if (array->allocation.meets(AddressRange::of(device, 1)))
      if (const std::optional<Mapping> row = array->rows.rowAt(device)) return row;
  const Resident* const resident = residentAt(byDevice_, device);
  return resident && resident->status != Resident::Status::Orphan ? std::optional<Mapping>(*resident) : std::nullopt;
}

Resident* ResidencyMap::targetOf(Address pointer) {
  Resident* const found = atHost(pointer);
  const bool startsControlBlock = found && found->ownership == Ownership::Shared && found->host == pointer;
  Resident* const before = startsControlBlock ? atHost(pointer - 1) : nullptr;
  return before && before->onHost().end == pointer ? before : found;
}

Resident* ResidencyMap::holding(AddressRange host) {
  Resident* const resident = atHost(host.start);
  return resident && resident->onHost().contains(host) ? resident : nullptr;
}

ResidencyMap::List ResidencyMap::overlapping(AddressRange host) {
  const Resident* const first = residentAt(byHost_, host.start);
  if (!first || !first->onHost().contains(host))
    unpackIf([&](const PackedArray& array) { return array.rows.meets(host); });
  List found;
  auto next = byHost_.floor(host.start);
  if (next == byHost_.end() || next->value->onHost().end <= host.start) next = byHost_.from(host.start + 1);
  for (; next != byHost_.end() && next->key < host.end; ++next) found.push_back(next->value);
  return found;
}

bool ResidencyMap::holdsSlot(Address host) {
  const Resident* const resident = holding(AddressRange::of(host, 1));
  if (!resident || resident->isPlain) return false;
  return !unsent.contains(host + resident->shift()) && !untyped.contains(host + resident->shift());
}

Address ResidencyMap::pointerAt(Address host) {
  const Variable* const variable = variables.holding(AddressRange::of(host, sizeof(Address)));
  return load(variable ? variable->seenAt(host) : hostBytes(host));
}

void ResidencyMap::leaveToHost(AddressRange device) {
  unsent.add(device);
  hostOnly.add(device);
  if (!lostTargets.empty()) lostTargets.remove(device);
}

/// The container may itself lie in memory that the host has freed, so the outermost is asked first.
bool ResidencyMap::isAbandoned(const Resident& resident) {
  if (!resident.isArrayOfOwner) return false;
  const Resident* const outer = holding(AddressRange::of(resident.ownerSlot, sizeof(Address)));
  if (!outer) return false;
  // Without a watch, only the container itself can say whether the array is still there.
  return isAbandoned(*outer) ||
         (resident.isFreedOnHost ? pointerAt(resident.ownerSlot) : Memory().read(resident.ownerSlot)) != resident.host;
}

PackedArray* ResidencyMap::packedAtHost(Address address) const {
  const auto found =
      std::ranges::find(packed_, address, [](const auto& array) { return array->rows.holder().address; });
  return found == packed_.end() ? nullptr : found->get();
}

PackedArray* ResidencyMap::packedAtDevice(Address address) const {
  const auto found = std::ranges::find(packed_, address, [](const auto& array) { return array->holder().start; });
  return found == packed_.end() ? nullptr : found->get();
}

std::vector<PackedArray*> ResidencyMap::packedIn(AddressRange device) const {
  std::vector<PackedArray*> found;
  for (const auto& array : packed_)
    if (array->holder().meets(device)) found.push_back(array.get());
  return found;
}

void ResidencyMap::unpackIn(AddressRange device) {
  unpackIf([&](const PackedArray& array) { return array.holder().meets(device); });
}

void ResidencyMap::removeRows(PackedArray& array) {
  std::erase(packed_, array.shared_from_this());
  for (Resident* row : listOnDevice(array.allocation)) remove(*row);
  forgetRanges(array.allocation);
  std::erase(denseRows, array.allocation);
}

void ResidencyMap::addRoot(const Region& onDevice) {
  if (onDevice.size() == 0) return;
  for (auto next = roots_.from(onDevice.address); next != roots_.end() && next->key == onDevice.address; ++next)
    if (next->value.size == onDevice.size() && next->value.type == onDevice.plan->typeId) return;
  roots_.insert(onDevice.address, {onDevice.address, onDevice.size(), onDevice.plan->typeId});
}

bool ResidencyMap::removeRoots(AddressRange device, const std::function<bool(AddressRange, format::TypeId)>& keeps) {
  bool hasRemoved = false;
  for (auto next = roots_.from(device.start); next != roots_.end() && next->key < device.end;) {
    const AddressRange bytes = AddressRange::of(next->key, next->value.size);
    const bool stays = !device.contains(bytes) || (keeps && keeps(bytes, next->value.type));
    next = stays ? ++next : roots_.erase(next);
    hasRemoved = hasRemoved || !stays;
  }
  return hasRemoved;
}

/// As borrowed regions, so that a traversal meets an object's owner first.
std::vector<Region> ResidencyMap::roots(const Plans& plans, AddressRange device) {
  std::vector<Region> regions;
  for (const auto& [address, size, type] : roots_.values(device)) {
    const Resident& resident = *atDevice(address);
    if (!resident.isHeld()) continue;
    const Plan& plan = type == format::none ? plans.byte() : plans.of(type);
    const Ownership ownership = resident.ownership == Ownership::Shared && address == resident.device
                                    ? Ownership::Shared
                                : resident.ownership == Ownership::Owned ? Ownership::Pointee
                                                                         : Ownership::View;
    regions.push_back({.address = address, .plan = &plan, .count = size / plan.size, .ownership = ownership});
  }
  return regions;
}

std::vector<Region> ResidencyMap::contentsOf(const Plans& plans, const Resident& resident) {
  if (!resident.isPlain) return roots(plans, resident.onDevice());
  return {{.address = resident.device, .plan = &plans.byte(), .count = resident.size, .ownership = Ownership::View}};
}

}  // namespace rhizome::runtime::mirror
