#include "runtime/mirror/ledger.hpp"

namespace rhizome::mirror {

using graph::Hold;

graph::Counts hostCounts(const Resident& controlBlock) {
  const auto [strong, weak] = graph::loadCounts(graph::hostBytes(controlBlock.host));
  return {strong, weak - 1};
}

Ledger::~Ledger() {
  for (const auto& [address, resident] : controlBlocks_) graph::releaseWeakShare(address);
}

Resident& Ledger::add(const Resident& resident) {
  Resident& added = byDevice_.insert_or_assign(byDevice_.end(), resident.device, resident)->second;
  attach(added);
  reindex(added);
  return added;
}

void Ledger::reindex(const Resident& resident) {
  if (resident.isWhole)
    partial_.erase(resident.device);
  else
    partial_.insert(resident.device);
  if (resident.isFreedOnHost) watched_.insert(resident.device);
}

void Ledger::remove(Resident& resident) {
  if (resident.isHeld()) detach(resident);
  removeAnchors(resident.onDevice());
  for (Intervals* set : {&written, &unsent, &alone, &untyped}) set->remove(resident.room);
  for (std::set<Address>* set : {&partial_, &watched_}) set->erase(resident.device);
  byDevice_.erase(resident.device);
}

void Ledger::setStanding(Resident& resident, Resident::Standing standing) {
  if (resident.isHeld()) detach(resident);
  resident.standing = standing;
  if (resident.isHeld()) attach(resident);
  if (standing != Resident::Standing::Orphan) return;
  removeAnchors(resident.onDevice());
  ++generation;
}

void Ledger::setHold(Resident& resident, Hold hold) {
  if (resident.hold == hold) return;
  resident.hold = hold;
  if (hold == Hold::Shared) attach(resident);
}

void Ledger::merge(Resident& part, std::uint64_t distance) {
  for (Intervals* set : {&written, &unsent, &alone, &untyped, &storage}) set->move(part.onDevice(), distance);
  const auto first = anchors_.lower_bound(part.device);
  const std::vector<std::pair<Address, Anchor>> moved(first, anchors_.lower_bound(part.onDevice().end));
  remove(part);
  for (const auto& [address, anchor] : moved) anchors_.emplace(address + distance, anchor);
  ++generation;
}

void Ledger::attach(Resident& resident) {
  byHost_.emplace_hint(byHost_.end(), resident.host, &resident);
  if (resident.hold != Hold::Shared) return;
  controlBlocks_.emplace(resident.host, &resident);
  reinterpret_cast<std::_Sp_counted_base<>*>(resident.host)->_M_weak_add_ref();
}

void Ledger::detach(Resident& resident) {
  byHost_.erase(resident.host);
  if (controlBlocks_.erase(resident.host) != 0) graph::releaseWeakShare(resident.host);
}

Resident* Ledger::atHost(Address address) const {
  const auto after = byHost_.upper_bound(address);
  Resident* const resident = after == byHost_.begin() ? nullptr : std::prev(after)->second;
  return resident && address <= resident->onHost().end ? resident : nullptr;
}

Resident* Ledger::targetOf(Address pointer) const {
  Resident* const before = controlBlocks_.contains(pointer) ? atHost(pointer - 1) : nullptr;
  return before && before->onHost().end == pointer ? before : atHost(pointer);
}

Resident* Ledger::atDevice(Address address) {
  const auto after = byDevice_.upper_bound(address);
  Resident* const resident = after == byDevice_.begin() ? nullptr : &std::prev(after)->second;
  return resident && address <= resident->onDevice().end ? resident : nullptr;
}

Resident* Ledger::holding(Interval host) const {
  Resident* const resident = atHost(host.start);
  return resident && resident->onHost().contains(host) ? resident : nullptr;
}

std::vector<Resident*> Ledger::overlapping(Interval host) const {
  std::vector<Resident*> found;
  auto next = byHost_.upper_bound(host.start);
  if (next != byHost_.begin() && std::prev(next)->second->onHost().end > host.start) --next;
  for (; next != byHost_.end() && next->first < host.end; ++next) found.push_back(next->second);
  return found;
}

bool Ledger::hasAnyIn(Interval device) const {
  const auto next = byDevice_.lower_bound(device.start);
  return next != byDevice_.end() && next->first < device.end;
}

bool Ledger::holdsSlot(Address host) const {
  const Resident* const resident = holding(Interval::of(host, 1));
  if (!resident || resident->isPlain) return false;
  return !unsent.contains(host + resident->shift()) && !untyped.contains(host + resident->shift());
}

/// The holder may itself lie in memory that the host has freed, so the outermost is asked first.
bool Ledger::isAbandoned(const Resident& resident) const {
  if (resident.holder == 0) return false;
  const Resident* const outer = holding(Interval::of(resident.holder, sizeof(Address)));
  return outer && (isAbandoned(*outer) || graph::Memory().read(resident.holder) != resident.host);
}

std::optional<Address> Ledger::toHost(Address device, Address anchor) {
  const Resident* const resident = atDevice(anchor);
  if (!resident || resident->standing == Resident::Standing::Orphan) return std::nullopt;
  return device - resident->shift();
}

void Ledger::addAnchor(const graph::Region& onDevice) {
  const Anchor anchor{onDevice.size(), onDevice.plan->typeId};
  const auto [first, last] = anchors_.equal_range(onDevice.address);
  const auto isSame = [&](const auto& other) {
    return other.second.size == anchor.size && other.second.type == anchor.type;
  };
  if (anchor.size != 0 && std::none_of(first, last, isSame)) anchors_.emplace_hint(last, onDevice.address, anchor);
}

bool Ledger::removeAnchors(Interval device, const std::function<bool(Interval, format::TypeId)>& keeps) {
  const std::size_t before = anchors_.size();
  for (auto next = anchors_.lower_bound(device.start); next != anchors_.end() && next->first < device.end;) {
    const Interval bytes = Interval::of(next->first, next->second.size);
    const bool stays = !device.contains(bytes) || (keeps && keeps(bytes, next->second.type));
    next = stays ? std::next(next) : anchors_.erase(next);
  }
  return anchors_.size() != before;
}

/// As borrowed regions, so that a walk meets an object's owner first.
std::vector<graph::Region> Ledger::anchors(const graph::Plans& plans, Interval device) {
  std::vector<graph::Region> regions;
  for (auto next = anchors_.lower_bound(device.start); next != anchors_.end() && next->first < device.end; ++next) {
    const auto& [address, anchor] = *next;
    const Resident& resident = *atDevice(address);
    if (!resident.isHeld()) continue;
    const graph::Plan& plan = anchor.type == format::none ? plans.byte() : plans.of(anchor.type);
    const Hold hold = resident.hold == Hold::Shared && address == resident.device ? Hold::Shared
                      : resident.hold == Hold::Owned                              ? Hold::Pointee
                                                                                  : Hold::View;
    regions.push_back({.address = address, .plan = &plan, .count = anchor.size / plan.size, .hold = hold});
  }
  return regions;
}

std::vector<graph::Region> Ledger::contentsOf(const graph::Plans& plans, const Resident& resident) {
  if (!resident.isPlain) return anchors(plans, resident.onDevice());
  return {{.address = resident.device, .plan = &plans.byte(), .count = resident.size, .hold = Hold::View}};
}

}  // namespace rhizome::mirror
