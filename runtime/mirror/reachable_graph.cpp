#include "runtime/mirror/reachable_graph.hpp"

#include "runtime/mirror/mirror_view.hpp"
#include "runtime/types/key_order.hpp"

namespace rhizome::runtime::mirror {

ReachableGraph::ReachableGraph(MirrorState& state, Packing& packing, const TypeHandle& kernel, Address self)
    : state_(state), program_(*kernel.program), self_(self) {
  const std::vector<format::Static>& statics = kernel.module->catalog().statics;
  std::vector<Region> roots = state.view.rootsOf(kernel, nullptr);
  for (Region& root : roots) {
    root.address = root.ownership == Ownership::Root ? self : statics[root.from].address;
    if (root.ownership == Ownership::Constant && root.count != 0) segments_.push_back({root.bytes(), {}});
  }
  std::erase_if(roots, [](const Region& root) { return root.ownership == Ownership::Constant; });

  roots_ = roots;

  MirrorView device(state);
  const Regions regions = device.traverse(roots, std::bind_front(&Packing::relyOnIntact, &packing)).regions;
  if (device.firstBlocked())
    Paths(state.plans(), device, regions).refuseHolder(*device.firstBlocked(), CopyError(changedOnHost));
  // Blocks come and move at different times, so their order on the device is known only now.
  forEachKeyedContainer(state.plans(), device, regions, [&](std::uint32_t, const KeyOrder& order, auto& container) {
    if (order.isNeededByCopy())
      for (const Relink& link : order.relink(container)) state.buffer.write(link.word, link.value);
  });
  listSegments(device, regions);
  noteIndexed(device, regions);
  noteWritable();
}

void ReachableGraph::listSegments(const MirrorView& device, std::span<const Region> regions) {
  ResidencyMap& residents = state_.residents;
  const auto segmentAround = [&](Address address) -> Segment {
    if (const Resident* const resident = residents.atDevice(address))
      return {resident->onDevice(), resident->allocation};
    const KernelBlock& block = *device.kernelBlockAt(address);
    return {AddressRange::of(block.address, block.size),
            {block.address - sizeof(format::BlockHeader), alignUp(block.address + block.size, format::granule)}};
  };
  const AddressRanges holders = holdersAmong(regions);
  AddressSet reached;
  for (const Region& region : regions) {
    Segment& segment = segments_.emplace_back(segmentAround(region.address));
    reached.insert(segment.bytes.start, 0);
    segment.isPlain = region.plan->isFlat();
    if (region.ownership == Ownership::Storage && region.limit() == segment.bytes.end)
      segment.spareBytes = region.spare;
    segment.isConst = region.isConst || region.ownership == Ownership::Inline;
    if (const PackedArray* const array = region.isPacked ? residents.packedAtDevice(region.address) : nullptr)
      addRows(*array);
    if (region.isPacked || region.plan->words.empty()) continue;
    forEachWord(region, device.at(region.address, region.size()),
                [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                  if (kind == Word::Kind::Object && value != 0 && !residents.unsent.contains(region.address + offset) &&
                      !holders.contains(region.address + offset))
                    pointers_.emplace_back(region.address + offset, anchor);
                });
  }
  // A pointer of unknown reach may lead into an array whose owner the kernel does not have.
  for (const auto& [word, anchor] : pointers_) {
    const Resident* const resident = residents.atDevice(anchor);
    if (!resident || resident->ownership == Ownership::Constant || !reached.insert(resident->device, 0) ||
        state_.isFreed(*resident))
      continue;
    segments_.push_back({resident->onDevice(), resident->allocation, true, false});
    isComplete_ = isComplete_ && resident->isPlain;
  }
  std::ranges::sort(pointers_);

  // Several regions may lie in one block.
  std::ranges::sort(segments_, {}, [](const Segment& segment) { return segment.bytes.start; });
  std::size_t count = 0;
  for (const Segment& next : segments_) {
    if (count == 0 || segments_[count - 1].bytes.start != next.bytes.start) segments_[count++] = next;
    Segment& merged = segments_[count - 1];
    merged.isPlain = merged.isPlain && next.isPlain;
    merged.isConst = merged.isConst && next.isConst;
    merged.spareBytes = std::min(merged.spareBytes, next.spareBytes);
  }
  segments_.resize(count);
}

void ReachableGraph::addRows(const PackedArray& array) {
  const PackedRows::Facts& facts = array.rows.facts();
  const AddressRange holder = array.holder();
  const AddressRange rows = array.rows.onDevice();
  const bool leadsToHolder = facts.pointsToHolder && !array.rows.isOfContainer();
  if (!array.rows.holder().plan->isFlat()) packedElements_ += std::max(array.rows.holder().count, fewestPackedObjects);
  if (leadsToHolder) packedLinks_.emplace_back(holder, holder.start);
  if (rows.empty()) return;
  packedLinks_.emplace_back(holder, rows.start);
  if (!facts.isSimple) packedLinks_.emplace_back(rows, rows.start);
  if (!facts.isSimple && leadsToHolder) packedLinks_.emplace_back(rows, holder.start);
  segments_.push_back({rows, array.allocation, facts.isSimple && !facts.hasWords, false,
                       array.rows.isOfContainer() ? holder.start : 0});
}

void ReachableGraph::noteIndexed(const MirrorView& device, std::span<const Region> regions) {
  ResidentSet indexed = device.indexedResidents();
  if (regions.front().isIndexed) indexed.insert(state_.residents.atDevice(self_));
  for (const Resident* resident : indexed.list())
    if (!resident->isWhole) guardedRanges_.push_back({resident->device, resident->onDevice().end});

  constexpr std::size_t mostPaths = 16;
  for (std::size_t index = 0;
       index < regions.size() && guardedPaths_.size() < std::min(guardedRanges_.size(), mostPaths); ++index) {
    const Region& region = regions[index];
    const Resident* const resident = region.isIndexed ? state_.residents.atDevice(region.address) : nullptr;
    if (!resident || resident->isWhole || guardedPaths_.contains(resident->device)) continue;
    const Paths paths(state_.plans(), device, regions);
    guardedPaths_[resident->device] = region.parent == format::none ? "" : paths.to(region.parent, region.from).text();
  }

  // Without its container, nothing says where the other objects of an array lead.
  const auto needsContainer = [](const Resident* array) {
    return !array->isPlain && array->ownership == Ownership::Storage;
  };
  if (std::ranges::none_of(indexed.list(), needsContainer)) return;
  for (const Region& region : regions)
    if (const Resident* const owned = region.isBlock() ? state_.residents.atDevice(region.address) : nullptr)
      indexed.erase(owned);
  isComplete_ = isComplete_ && std::ranges::none_of(indexed.list(), needsContainer);
}

bool ReachableGraph::mayReach(AddressRange part) const {
  const auto next =
      std::ranges::upper_bound(segments_, part.start, {}, [](const Segment& segment) { return segment.bytes.end; });
  return !isComplete_ || (next != segments_.end() && next->bytes.start < part.end);
}

std::optional<std::string> ReachableGraph::pathTo(Address address, PathEnd wanted) const try {
  const Resident* const resident = state_.residents.atDevice(address);
  if (resident && wanted == PathEnd::Holder && guardedPaths_.contains(resident->device))
    return guardedPaths_.at(resident->device);
  MirrorView device(state_);
  return Paths(state_.plans(), device, device.traverse(roots_, {}).regions).find(address, wanted);
} catch (const GraphError&) {
  return std::nullopt;  // The kernel stopped half-way through a change.
}

std::uint64_t ReachableGraph::spareBytesOf(Address block) const {
  const std::optional<Span> found = segmentAt(block);
  return found && found->address == block ? segments_[found->segment].spareBytes : 0;
}

void ReachableGraph::noteWritable() {
  for (const Segment& segment : segments_) {
    if (!segment.isPlain) shape_.add(segment.allocation);
    // Small objects may have mutable members. A large array that is only const may be in read-only memory.
    const bool isReadOnly = segment.isConst && segment.isPlain && segment.bytes.size() >= largeBytes;
    writable_.add(isReadOnly ? segment.allocation.within({0, segment.bytes.start}) : segment.allocation);
  }
  if (isComplete_) return;
  for (const Resident* resident : state_.residents.listOnDevice())
    if (resident->ownership != Ownership::Constant && !segmentAt(resident->device)) writable_.add(resident->allocation);
  for (const auto& array : state_.residents.packed()) writable_.add(array->allocation);
}

const ReachableGraph::Accesses& ReachableGraph::accesses(bool& isNew) {
  const auto holds = [&](const Reading& reading) { return valueOf(reading.bytes) == reading.value; };
  isNew = !accesses_ || !std::ranges::all_of(readings_, holds);
  if (!isNew) return *accesses_;

  readings_.clear();
  Accesses& fresh = accesses_.emplace(Accesses{});
  if (isComplete_) fresh.summary = summarizeAccesses(state_.view.module().catalog(), program_, *this, self_);
  const Writes& writes = fresh.summary.writes;
  if (program_.storageUse.usesHostBytes())
    for (std::uint32_t index = 0; index < segments_.size(); ++index)
      if (writes.mayHoldObjects(index)) state_.residents.storage.add(segments_[index].allocation);
  fresh.writesPointers = writes.isAnywhere;
  const auto add = [&](AddressRange bytes, std::uint32_t segment, Writes::Change change) {
    if (change == Writes::Change::None) return;
    fresh.writes.add(bytes);
    fresh.writesPointers = fresh.writesPointers || (change == Writes::Change::Anything && !segments_[segment].isPlain);
  };
  for (const auto& [span, change] : writes.parts) add(AddressRange::of(span.address, span.size), span.segment, change);
  for (std::uint32_t index = 0; index < writes.wholes.size(); ++index)
    add(segments_[index].allocation, index, writes.wholes[index]);
  return fresh;
}

std::optional<ReachableGraph::Span> ReachableGraph::segmentAt(Address address) const {
  const auto after =
      std::ranges::upper_bound(segments_, address, {}, [](const Segment& segment) { return segment.bytes.start; });
  if (after == segments_.begin() || address > after[-1].bytes.end) return std::nullopt;
  return Span{static_cast<std::uint32_t>(after - segments_.begin() - 1), after[-1].bytes.start, after[-1].bytes.size()};
}

std::optional<std::uint64_t> ReachableGraph::read(std::uint32_t /*segment*/, Address address,
                                                  std::uint64_t size) const {
  const AddressRange bytes = AddressRange::of(address, size);
  return readings_.emplace_back(Reading{bytes, valueOf(bytes)}).value;
}

std::uint64_t ReachableGraph::valueOf(AddressRange bytes) const {
  std::uint64_t value = 0;
  std::memcpy(&value, state_.buffer.read(bytes), bytes.size());
  return value;
}

std::optional<std::uint32_t> ReachableGraph::deadEndOf(std::uint32_t segment) const {
  const Address container = segments_[segment].container;
  return container == 0 ? std::nullopt : std::optional(segmentAt(container)->segment);
}

bool ReachableGraph::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  const Segment& segment = segments_[part.segment];
  if (segment.isPlain) return true;
  const AddressRange bytes = part.size == 0 ? segment.bytes : AddressRange::of(part.address, part.size);
  for (const auto& [from, target] : packedLinks_)
    if (from.meets(bytes)) visit(segmentAt(target)->segment);
  for (auto next = std::ranges::lower_bound(pointers_, std::pair(bytes.start, Address{0}));
       next != pointers_.end() && next->first < bytes.end; ++next)
    if (const std::optional<Span> target = segmentAt(next->second)) visit(target->segment);
  return true;
}

}  // namespace rhizome::runtime::mirror
