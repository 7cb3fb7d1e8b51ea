#include "runtime/mirror/state.hpp"

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "runtime/marshal/placement.hpp"
#include "runtime/traverse/array_regions.hpp"

namespace rhizome::runtime::mirror {

MirrorState::MirrorState(const std::shared_ptr<const Module>& module, DeviceContext& context)
    : device(context), view(module), buffer(context, endOfStatics(module->catalog())) {
  buffer.write(format::headerAddress, format::HeapHeader{});
}

format::BlockHeader MirrorState::headerOf(Address block) {
  return buffer.read<format::BlockHeader>(block - sizeof(format::BlockHeader));
}

void MirrorState::setState(Address block, format::BlockHeader::State state) {
  buffer.write(block - sizeof(format::BlockHeader) + offsetof(format::BlockHeader, state), state);
}

bool MirrorState::isFreed(const Resident& resident) {
  return !arenas.empty() && !resident.isStatic() &&
         headerOf(resident.device).state == format::BlockHeader::State::Freed;
}

Counts MirrorState::deviceCounts(const Resident& controlBlock) {
  return isFreed(controlBlock) ? Counts{} : buffer.read<Counts>(controlBlock.device + countsOffset);
}

void MirrorState::setDeviceCounts(const Resident& controlBlock, Counts counts) {
  buffer.write(controlBlock.device + countsOffset, counts);
}

void MirrorState::discard(Resident& resident) {
  vacate(resident);
  residents.remove(resident);
}

void MirrorState::discardRows(PackedArray& array) {
  residents.removeRows(array);
  buffer.free(array.allocation);
}

void MirrorState::vacate(const Resident& resident) {
  if (resident.isInArena)
    setState(resident.device, format::BlockHeader::State::Freed);
  else if (!resident.isStatic())
    buffer.free(resident.allocation);
}

void requireSameModule(const MirrorState& state, const TypeHandle& handle) {
  if (handle.module.get() != &state.view.module())
    throw Error("a mirror serves one executable or shared library, and this call comes from another");
}

std::optional<std::uint64_t> HostMemory::arrayLength(Address address, const Plan& element) const {
  const std::optional<std::uint64_t> noted = Memory::arrayLength(address, element);
  const Resident* const resident = state_.residents.atHost(address);
  if (noted || !resident || resident->form.source != format::BlockHeader::Form::Array) return noted;
  return lengthOfNewArray(resident->host, resident->size, address, element);
}

void HostMemory::reachArray(const Region& pointer, Tracer& tracer) const {
  Resident* const resident = state_.residents.targetOf(pointer.address);
  if (!resident || resident->ownership == Ownership::Constant || !reached_.insert(resident)) return;
  // A container may have shrunk or moved on, and its owner speaks for it.
  if (resident->ownership == Ownership::Storage && state_.residents.isAbandoned(*resident)) return;
  for (Region region : state_.residents.contentsOf(state_.plans(), *resident)) {
    region.address -= resident->shift();
    region.mayBeUninitialized = true;
    tracer.reach(region);
  }
  // The host may have built objects where there were none.
  Probe probe;
  for (const SpareElements& spare : resident->spareElements) {
    Region element = reachedByIndexing(pointer, spare.address, state_.plans().of(spare.type), 1);
    element.mayBeUninitialized = true;
    for (std::uint64_t left = spare.count; left > 0; --left, element.address = element.end())
      if (probe.inspect(*element.plan, element.address, /*mayBeDestroyed=*/true) == Probe::Finding::Pointers)
        tracer.reach(element);
  }
}

Resident* HostMemory::homeOf(const Region& region) const {
  Resident* const resident = state_.residents.holding(region.bytes());
  const bool isOtherArray = resident && region.ownership == Ownership::Storage &&
                            resident->onHost() != AddressRange{region.address, region.limit()};
  return isOtherArray || (resident && isSpareElement(region, region.address, resident->spareElements)) ? nullptr
                                                                                                       : resident;
}

std::vector<Region> rootsOnHost(MirrorState& state) {
  std::vector<Region> regions;
  for (Region region : state.residents.roots(state.plans())) {
    const Resident& resident = *state.residents.atDevice(region.address);
    if (resident.ownership == Ownership::Owned || state.residents.isAbandoned(resident)) continue;
    region.address -= resident.shift();
    regions.push_back(region);
  }
  return regions;
}

void noteOwner(ResidencyMap& residents, Resident& resident, Ownership ownership, Address slot) {
  residents.setOwnership(resident, ownership);
  resident.isArrayOfOwner = ownership == Ownership::Storage && Memory().read(slot) == resident.host;
  resident.ownerSlot = ownership == Ownership::Shared ? 0 : slot;
}

}  // namespace rhizome::runtime::mirror
