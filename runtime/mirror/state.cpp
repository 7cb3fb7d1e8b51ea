#include "runtime/mirror/state.hpp"

#include "format/heap.hpp"
#include "rhizome/errors.hpp"
#include "runtime/marshal/placement.hpp"
#include "runtime/mirror/fingerprints.hpp"
#include "runtime/mirror/following.hpp"
#include "runtime/mirror/mirror_view.hpp"
#include "runtime/mirror/values.hpp"
#include "runtime/traverse/array_regions.hpp"

namespace rhizome::runtime::mirror {

namespace {

/// Adds `objects` but for the elements whose blocks the host has freed or taken, since it may have destroyed those.
void addLasting(ResidencyMap& residents, const Region& objects, std::vector<Region>& roots) {
  const Resident& home = *residents.atHost(objects.address);
  const bool areElements = home.ownership == Ownership::View || home.ownership == Ownership::Storage || home.baseline;
  if (!areElements || objects.plan->isFlat() || !residents.vacated.meets(objects.bytes().movedBy(home.shift())))
    return roots.push_back(objects);
  for (Region one{.address = objects.address, .plan = objects.plan, .ownership = Ownership::View};
       one.address < objects.end(); one.address = one.end())
    if (!residents.vacated.meets(one.bytes().movedBy(home.shift()))) appendObject(roots, one);
}

/// What a variable led to when it was last seen. The host may have relinked its nodes since, so the device is asked for
/// those.
std::vector<Region> lastSeenTargetsOf(MirrorState& state, const Region& variable) {
  ResidencyMap& residents = state.residents;
  const std::uint64_t shift = residents.atHost(variable.address)->shift();
  std::vector<Region> targets;
  for (const Value& link : linksOf(variable)) {
    const AddressRange device = link.bytes.movedBy(shift);
    if (!residents.packedIn(device).empty()) continue;  // The view has no more to say about its rows.
    const bool isVariable = residents.variables.holding(link.bytes) != nullptr;
    if (!isVariable || !link.plan->rule || link.plan->rule->rowForm().element) {
      std::ranges::copy(targetsOf(SeenMemory(state), link.region()), std::back_inserter(targets));
    } else if (!residents.unsent.meets(device) && !hasKernelReshaped(state, link.bytes)) {
      for (Region target : targetsOf(MirrorView(state), link.region(shift))) {
        const Resident* const block = residents.atDevice(target.address);
        if (!block || !block->isHeld() || state.isFreed(*block)) continue;
        target.address -= block->shift();
        target.from -= shift;
        targets.push_back(target);
      }
    }
  }
  return targets;
}

}  // namespace

Conflict::Conflict(const std::string& path, const char* reason)
    : GraphError("cannot copy " + (path.empty() ? "the object" : "'" + path + "'") + ": " + reason) {}

MirrorState::MirrorState(const std::shared_ptr<const Module>& module, DeviceContext& context)
    : device(context), view(module), buffer(context, endOfStatics(module->catalog())) {
  buffer.write(format::headerAddress, format::HeapHeader{});
  if (std::ranges::none_of(module->catalog().programs, &format::Program::isSanitized)) return;
  record.emplace();
  noteEndingOwners();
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
  else if (!resident.isStatic() && resident.hasHeader)
    buffer.free(resident.allocation);
}

void MirrorState::noteLostTargets(std::span<const AddressRange> slots) {
  if (!record) return;
  for (const AddressRange& slot : slots)
    if (const Resident* const home = residents.atDevice(slot.start); home && home->isHeld())
      residents.lostTargets.add(slot);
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

void HostMemory::restart() const { reached_ = {}; }

/// A variable as it was last seen may lead to a block that has been freed since.
std::optional<HeapAllocation> HostMemory::heapBlockAround(Address address) const {
  if (const std::optional<HeapAllocation> block = Memory::heapBlockAround(address)) return block;
  const Resident* const held = state_.residents.atHost(address);
  if (!held || !held->isBlock() || !held->isFreedOnHost) return std::nullopt;
  return HeapAllocation{held->onHost(), held->form};
}

Resident* HostMemory::homeOf(const Region& region) const {
  Resident* const resident = state_.residents.holding(region.bytes());
  const bool isOtherArray = resident && region.ownership == Ownership::Storage &&
                            resident->onHost() != AddressRange{region.address, region.limit()};
  return isOtherArray || (resident && isSpareElement(region, region.address, resident->spareElements)) ? nullptr
                                                                                                       : resident;
}

const std::byte* SeenMemory::at(Address address, std::uint64_t size) const {
  static constexpr std::array<std::byte, largestVariable> zeros{};
  const AddressRange bytes = AddressRange::of(address, size);
  const Variable* const variable = state_.residents.variables.holding(bytes);
  if (!variable) {
    const Resident* const home = state_.residents.vacated.empty() ? nullptr : state_.residents.holding(bytes);
    const bool isVacated =
        home && size <= zeros.size() && state_.residents.vacated.contains(bytes.movedBy(home->shift()));
    return isVacated ? zeros.data() : hostBytes(address);
  }
  const bool isUnsent = state_.residents.unsent.meets(bytes.movedBy(state_.residents.holding(bytes)->shift()));
  return isUnsent ? zeros.data() : variable->seenAt(address);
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

std::vector<Region> lastingRoots(MirrorState& state) {
  std::vector<Region> roots;
  for (const Region& root : rootsOnHost(state)) {
    const Resident& home = *state.residents.atHost(root.address);
    Variables& variables = state.residents.variables;
    if (home.isBlock() || (!variables.holding(root.bytes()) &&
                           std::ranges::none_of(variables.overlapping(root.bytes()), &Variable::isLocal))) {
      addLasting(state.residents, root, roots);
      continue;
    }
    for (const Region& target : lastSeenTargetsOf(state, root))
      if (!target.isBorrowed() && !target.isBookkeeping && !root.bytes().meets(target.bytes()) &&
          state.residents.holding(target.bytes()))
        addLasting(state.residents, target, roots);
  }
  return roots;
}

void noteOwner(ResidencyMap& residents, Resident& resident, const Region& region, Address slot) {
  residents.setOwnership(resident, region.ownership);
  resident.isLoose = resident.hasNewLength = false;
  resident.isArrayOfOwner = region.ownership == Ownership::Storage && residents.pointerAt(slot) == resident.host;
  resident.ownerSlot = region.ownership == Ownership::Shared ? 0 : slot;
  resident.spareBytes = resident.isArrayOfOwner ? region.spare : 0;
  resident.rank = ++residents.lastRank;
  const bool hasElements = resident.isArrayOfOwner && !region.isBookkeeping && region.plan->typeId != format::none;
  takeFingerprint(residents, resident, region);
  if (region.ownership != Ownership::Shared) watchForFree(residents, resident, hasElements ? &region : nullptr);
}

void watchForFree(ResidencyMap& residents, Resident& resident, const Region* elements) {
  if (resident.isFreedOnHost && (!elements || *resident.isFreedOnHost)) return;
  const std::optional<HeapBlock> block = heapBlockAt(resident.host);
  if (!block || !AddressRange::of(block->start, block->size).contains(resident.onHost())) return;
  // The end of a pool says nothing of when its owner gives back one of the blocks in it.
  constexpr std::uint64_t mostOverhead = 64;
  if (resident.isBlock() && block->size > resident.size + mostOverhead) return;
  WatchedArray array;
  if (elements)
    array = {resident.host - block->start, elements->size(), elements->plan->size, elements->plan->isPlain(),
             resident.ownerSlot};
  resident.isFreedOnHost = watchHeapBlock(block->start, array);
  residents.reindex(resident);
}

}  // namespace rhizome::runtime::mirror
