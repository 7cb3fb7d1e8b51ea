#include "runtime/mirror/store.hpp"

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "runtime/graph/array_regions.hpp"
#include "runtime/graph/placement.hpp"

namespace rhizome::mirror {

Store::Store(const std::shared_ptr<const graph::Module>& module, opencl::Courier& courier, const DeviceInfo& device)
    : view(module), replica(courier, device, graph::endOfStatics(module->catalog())) {
  replica.write(format::headerAddress, format::HeapHeader{});
}

format::BlockHeader Store::headerOf(Address block) {
  return replica.read<format::BlockHeader>(block - sizeof(format::BlockHeader));
}

void Store::setState(Address block, format::BlockHeader::State state) {
  replica.write(block - sizeof(format::BlockHeader) + offsetof(format::BlockHeader, state), state);
}

bool Store::isFreed(const Resident& resident) {
  return !arenas.empty() && !resident.isStatic() &&
         headerOf(resident.device).state == format::BlockHeader::State::Freed;
}

graph::Counts Store::deviceCounts(const Resident& controlBlock) {
  return isFreed(controlBlock) ? graph::Counts{}
                               : replica.read<graph::Counts>(controlBlock.device + graph::countsOffset);
}

void Store::setDeviceCounts(const Resident& controlBlock, graph::Counts counts) {
  replica.write(controlBlock.device + graph::countsOffset, counts);
}

void Store::discard(Resident& resident) {
  vacate(resident);
  ledger.remove(resident);
}

void Store::vacate(const Resident& resident) {
  if (resident.isInArena)
    setState(resident.device, format::BlockHeader::State::Freed);
  else if (!resident.isStatic())
    replica.giveBack(resident.room);
}

void requireSameModule(const Store& store, const graph::Subject& subject) {
  if (subject.module.get() != &store.view.module())
    throw Error("a mirror serves one executable or shared library, and this call comes from another");
}

std::optional<std::uint64_t> HostMemory::arrayLength(Address address, const graph::Plan& element) const {
  const std::optional<std::uint64_t> noted = Memory::arrayLength(address, element);
  const Resident* const resident = store_.ledger.atHost(address);
  if (noted || !resident || resident->form.source != format::BlockHeader::Form::Array) return noted;
  return graph::lengthOfNewArray(resident->host, resident->size, address, element);
}

void HostMemory::reachArray(const graph::Region& pointer, graph::Tracer& tracer) const {
  const Resident* const resident = store_.ledger.targetOf(pointer.address);
  if (!resident || resident->hold == graph::Hold::Constant || !reached_.insert(resident).second) return;
  // A container may have shrunk or moved on, and its owner speaks for it.
  if (resident->hold == graph::Hold::Storage && store_.ledger.isAbandoned(*resident)) return;
  for (graph::Region region : store_.ledger.contentsOf(store_.plans(), *resident)) {
    region.address -= resident->shift();
    region.isUnproven = true;
    tracer.reach(region);
  }
  // The host may have built objects where there were none.
  graph::Probe probe;
  for (const graph::Vacancy& vacancy : resident->vacancies) {
    graph::Region element = graph::reachedByIndexing(pointer, vacancy.address, store_.plans().of(vacancy.type), 1);
    element.isUnproven = true;
    for (std::uint64_t left = vacancy.count; left > 0; --left, element.address = element.end())
      if (probe.inspect(*element.plan, element.address, /*mayBeDestroyed=*/true) == graph::Probe::Finding::Pointers)
        tracer.reach(element);
  }
}

Resident* HostMemory::homeOf(const graph::Region& region) const {
  Resident* const resident = store_.ledger.holding(bytesOf(region));
  const bool isOtherArray =
      resident && region.hold == graph::Hold::Storage && resident->onHost() != Interval{region.address, region.limit()};
  return isOtherArray || (resident && graph::isVacant(region, region.address, resident->vacancies)) ? nullptr
                                                                                                    : resident;
}

std::vector<graph::Region> anchorsOnHost(Store& store) {
  std::vector<graph::Region> regions;
  for (graph::Region region : store.ledger.anchors(store.plans())) {
    const Resident& resident = *store.ledger.atDevice(region.address);
    if (resident.hold == graph::Hold::Owned || store.ledger.isAbandoned(resident)) continue;
    region.address -= resident.shift();
    regions.push_back(region);
  }
  return regions;
}

void noteOwner(Ledger& ledger, Resident& resident, graph::Hold hold, Address slot) {
  ledger.setHold(resident, hold);
  const bool isArray = hold == graph::Hold::Storage && graph::Memory().read(slot) == resident.host;
  resident.holder = isArray ? slot : 0;
}

}  // namespace rhizome::mirror
