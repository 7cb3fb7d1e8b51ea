#include "runtime/mirror/mirror_view.hpp"

namespace rhizome::runtime::mirror {

Traversal MirrorView::traverse(std::span<const Region> roots, Packs packs, Follow follow) {
  packs_ = std::move(packs);
  return runtime::traverse(plans(), *this, roots, follow);
}

KernelBlock* MirrorView::kernelBlockAt(Address address) const {
  if (KernelBlock* const block = DeviceView::kernelBlockAt(address)) return block;
  if (const Resident* const resident = state_.residents.atDevice(address)) {
    if (resident->status != Resident::Status::Orphan || state_.isFreed(*resident)) return nullptr;
    return &addKernelBlock({.address = resident->device, .size = resident->size, .form = resident->form});
  }
  if (hasListedArenas_ || !state_.arenas.contains(address)) return nullptr;
  hasListedArenas_ = true;
  for (const KernelBlock& block : state_.arenas.liveBlocks()) addKernelBlock(block);
  return DeviceView::kernelBlockAt(address);
}

bool MirrorView::admit(Region& region) const {
  if (region.parent != format::none && region.ownership != Ownership::Inline &&
      state_.residents.unsent.contains(region.from)) {
    if (!blocked_) blocked_ = region;
    return false;
  }
  Resident* const resident = state_.residents.atDevice(region.address);
  if (resident && resident->status != Resident::Status::Orphan) {
    if (state_.isFreed(*resident) || resident->ownership == Ownership::Constant) return false;
    if (isSpareElement(region, region.address - resident->shift(), resident->spareElements)) return false;
    return region.ownership == Ownership::Interior ? widen(region, *resident)
                                                   : resident->onDevice().contains(region.bytes());
  }
  // An owner leads to the start of its block, whose header can then be read without listing the arenas.
  const bool isStart =
      region.isBlock() && (region.ownership != Ownership::Owned || (!region.isPolymorphic() && region.count == 1));
  if (!resident && isStart && !hasListedArenas_ && state_.arenas.contains(region.address))
    if (const format::BlockHeader header = state_.headerOf(region.address);
        header.state == format::BlockHeader::State::Live)
      addKernelBlock({.address = region.address, .size = header.size, .form = formOf(header)});
  return DeviceView::admit(region);
}

/// Widens a pointer of unknown reach to the object or array that it leads into. A container's array is its owner's to
/// describe, unless it is plain.
bool MirrorView::widen(Region& pointer, Resident& resident) const {
  indexed_.insert(&resident);
  Region whole{
      .address = resident.device, .plan = &state_.plans().byte(), .count = resident.size, .ownership = Ownership::View};
  if (!resident.isPlain || resident.isBlock()) {
    const std::vector<Region> roots = state_.residents.roots(state_.plans(), {resident.device, pointer.address + 1});
    const auto found = std::ranges::find_if(roots, [&](const Region& root) { return root.end() >= pointer.address; });
    if (found != roots.end())
      whole = *found;
    else if (!resident.isPlain)
      return false;
  }
  pointer.address = whole.address;
  pointer.plan = whole.plan;
  pointer.count = whole.count;
  pointer.ownership = Ownership::View;
  return widened_.insert(whole.address, pointer.isConst ? 1 : 0);
}

/// The host may have freed its copy of a block.
std::optional<HeapAllocation> MirrorView::heapBlockAround(Address address) const {
  const Resident* const resident = state_.residents.atDevice(address);
  if (resident && resident->isBlock()) return HeapAllocation{resident->onDevice(), resident->form};
  return DeviceView::heapBlockAround(address);
}

void MirrorView::reachArray(const Region& pointer, Tracer& tracer) const {
  Resident* const resident = state_.residents.atDevice(pointer.address);
  if (!resident || resident->status == Resident::Status::Orphan) return DeviceView::reachArray(pointer, tracer);
  if (state_.residents.unsent.contains(pointer.from) || resident->ownership == Ownership::Constant) return;
  indexed_.insert(resident);
  if (!arrays_.insert(resident->device, pointer.isConst ? 1 : 0)) return;
  for (Region region : state_.residents.contentsOf(state_.plans(), *resident)) {
    region.isConst = pointer.isConst;
    tracer.reach(region);
  }
  for (const Region& region : filledElementsOf(*resident)) tracer.reach(region);
}

std::vector<Region> MirrorView::filledElementsOf(const Resident& resident) const {
  std::vector<Region> filled;
  if (resident.spareElements.empty() || !state_.residents.written.meets(resident.onDevice()) ||
      state_.isFreed(resident))
    return filled;
  for (const SpareElements& spare : resident.spareElements) {
    const std::byte* const sent = resident.baseline ? resident.baselineAt(spare.address) : hostBytes(spare.address);
    std::ranges::copy(filledElements(spare, resident.shift(), sent), std::back_inserter(filled));
  }
  return filled;
}

Region onDevice(ResidencyMap& residents, Region region) {
  region.address += residents.atHost(region.address)->shift();
  region.parent = format::none;
  return region;
}

}  // namespace rhizome::runtime::mirror
