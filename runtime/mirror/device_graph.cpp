#include "runtime/mirror/device_graph.hpp"

#include "runtime/graph/allocation.hpp"
#include "runtime/graph/symbols.hpp"

namespace rhizome::mirror {

using graph::Hold;
using graph::MadeBlock;
using graph::Region;

graph::Survey DeviceGraph::walk(std::span<const Region> roots, graph::Follow follow) const {
  return graph::survey(store_.plans(), *this, roots, follow);
}

MadeBlock* DeviceGraph::knownAt(Address address) const {
  const auto after = made_.upper_bound(address);
  MadeBlock* const block = after == made_.begin() ? nullptr : &std::prev(after)->second;
  return block && address <= block->address + block->size ? block : nullptr;
}

MadeBlock* DeviceGraph::madeAt(Address address) const {
  if (MadeBlock* const block = knownAt(address)) return block;
  if (const Resident* const resident = store_.ledger.atDevice(address)) {
    if (resident->standing != Resident::Standing::Orphan || store_.isFreed(*resident)) return nullptr;
    return &(made_[resident->device] = {.address = resident->device, .size = resident->size, .form = resident->form});
  }
  if (hasCensus_ || !store_.arenas.contains(address)) return nullptr;
  hasCensus_ = true;
  for (const MadeBlock& block : store_.arenas.census()) made_.emplace(block.address, block);
  return knownAt(address);
}

/// A block whose start is known needs no census.
void DeviceGraph::noteStart(Address block) const {
  if (hasCensus_ || !store_.arenas.contains(block)) return;
  const format::BlockHeader header = store_.headerOf(block);
  if (header.state == format::BlockHeader::State::Live)
    made_.emplace(block, MadeBlock{.address = block, .size = header.size, .form = graph::formOf(header)});
}

Address DeviceGraph::toHost(graph::Word::Kind kind, Address value, Address anchor) const {
  if (kind == graph::Word::Kind::Object) {
    if (const std::optional<Address> host = store_.ledger.toHost(value, anchor)) return *host;
    if (const MadeBlock* block = knownAt(anchor)) return block->host == 0 ? 0 : block->host + value - block->address;
  }
  return store_.view.module().symbols().toHost(kind, value).value_or(0);
}

const std::byte* DeviceGraph::at(Address address, std::uint64_t size) const {
  return store_.replica.read(Interval::of(address, size));
}

bool DeviceGraph::admit(Region& region) const {
  if (region.parent != format::none && region.hold != Hold::Inline && store_.ledger.unsent.contains(region.from)) {
    if (!blocked_) blocked_ = region;
    return false;
  }
  const Resident* const resident = store_.ledger.atDevice(region.address);
  if (resident && resident->standing != Resident::Standing::Orphan) {
    if (store_.isFreed(*resident) || resident->hold == Hold::Constant) return false;
    if (graph::isVacant(region, region.address - resident->shift(), resident->vacancies)) return false;
    return region.hold == Hold::Interior ? enclose(region, *resident) : resident->onDevice().contains(bytesOf(region));
  }
  const bool isWhole = region.hold == Hold::Owned && !region.isPolymorphic() && region.count == 1;
  if (!resident && (region.hold == Hold::Storage || region.hold == Hold::Shared || isWhole)) noteStart(region.address);
  MadeBlock* const block = madeAt(region.address);
  return block && block->admit(region, *store_.plans().program());
}

/// Widens a pointer of unknown reach to the object or array that it leads into. A container's array is its owner's to
/// describe, unless it is plain.
bool DeviceGraph::enclose(Region& pointer, const Resident& resident) const {
  indexed_.insert(&resident);
  Region whole{.address = resident.device, .plan = &store_.plans().byte(), .count = resident.size, .hold = Hold::View};
  if (!resident.isPlain || resident.isBlock()) {
    const std::vector<Region> anchors = store_.ledger.anchors(store_.plans(), {resident.device, pointer.address + 1});
    const auto found =
        std::ranges::find_if(anchors, [&](const Region& anchor) { return anchor.end() >= pointer.address; });
    if (found != anchors.end())
      whole = *found;
    else if (!resident.isPlain)
      return false;
  }
  pointer.address = whole.address;
  pointer.plan = whole.plan;
  pointer.count = whole.count;
  pointer.hold = Hold::View;
  return enclosed_.insert(whole.address, pointer.isConst ? 1 : 0);
}

std::optional<std::uint64_t> DeviceGraph::arrayLength(Address address, const graph::Plan& element) const {
  const Resident* const resident = store_.ledger.atDevice(address);
  if (!resident || !resident->isHeld()) return Aftermath::arrayLength(address, element);
  return graph::lengthOfNewArray(resident->device, resident->size, address, element);
}

void DeviceGraph::reachArray(const Region& pointer, graph::Tracer& tracer) const {
  const Resident* const resident = store_.ledger.atDevice(pointer.address);
  if (!resident || resident->standing == Resident::Standing::Orphan) return Aftermath::reachArray(pointer, tracer);
  if (store_.ledger.unsent.contains(pointer.from) || resident->hold == Hold::Constant) return;
  indexed_.insert(resident);
  if (!arrays_.insert(resident->device, pointer.isConst ? 1 : 0)) return;
  for (Region region : store_.ledger.contentsOf(store_.plans(), *resident)) {
    region.isConst = pointer.isConst;
    tracer.reach(region);
  }
  for (const Region& region : filledElementsOf(*resident)) tracer.reach(region);
}

std::vector<Region> DeviceGraph::filledElementsOf(const Resident& resident) const {
  std::vector<Region> filled;
  if (resident.vacancies.empty() || !store_.ledger.written.meets(resident.onDevice()) || store_.isFreed(resident))
    return filled;
  for (const graph::Vacancy& vacancy : resident.vacancies) {
    const std::byte* const sent =
        resident.baseline ? resident.baselineAt(vacancy.address) : graph::hostBytes(vacancy.address);
    std::ranges::copy(graph::filledElements(store_.plans(), vacancy, *this, vacancy.address + resident.shift(), sent),
                      std::back_inserter(filled));
  }
  return filled;
}

Region onDevice(const Ledger& ledger, Region region) {
  region.address += ledger.atHost(region.address)->shift();
  region.parent = format::none;
  return region;
}

}  // namespace rhizome::mirror
