#include "runtime/mirror/reach.hpp"

#include "runtime/graph/path.hpp"
#include "runtime/mirror/device_graph.hpp"

namespace rhizome::mirror {

using graph::Hold;
using graph::Region;

Reach::Reach(Store& store, const graph::Subject& kernel, Address self)
    : store_(store), program_(*kernel.program), self_(self) {
  std::map<Address, Segment> found;
  const std::vector<format::Static>& statics = kernel.module->catalog().statics;
  std::vector<Region> roots = store.view.rootsOf(kernel, nullptr);
  for (Region& root : roots) {
    root.address = root.hold == Hold::Root ? self : statics[root.from].address;
    if (root.hold == Hold::Constant && root.count != 0) found[root.address] = {bytesOf(root), {}};
  }
  std::erase_if(roots, [](const Region& root) { return root.hold == Hold::Constant; });

  const DeviceGraph device(store);
  const graph::Regions regions = device.walk(roots).regions;
  if (device.firstBlocked())
    graph::Paths(store.plans(), device, regions).refuseHolder(*device.firstBlocked(), graph::Obstacle(changedOnHost));

  const auto segmentOf = [&](Address address) -> Segment& {
    if (const Resident* const resident = store.ledger.atDevice(address))
      return found.try_emplace(resident->device, Segment{resident->onDevice(), resident->room}).first->second;
    const graph::MadeBlock& block = *device.madeAt(address);
    const Interval room{block.address - sizeof(format::BlockHeader),
                        graph::alignUp(block.address + block.size, format::granule)};
    return found.try_emplace(block.address, Segment{Interval::of(block.address, block.size), room}).first->second;
  };
  for (const Region& region : regions) {
    Segment& segment = segmentOf(region.address);
    segment.isPlain = segment.isPlain && region.plan->isFlat();
    segment.isConst = segment.isConst && (region.isConst || region.hold == Hold::Inline);
    if (region.plan->words.empty()) continue;
    graph::forEachWord(
        region, device.at(region.address, region.size()),
        [&](std::uint64_t offset, graph::Word::Kind kind, Address value, Address anchor) {
          if (kind == graph::Word::Kind::Object && value != 0 && !store.ledger.unsent.contains(region.address + offset))
            pointers_.emplace_back(region.address + offset, anchor);
        });
  }
  // A pointer of unknown reach may lead into an array whose owner the kernel does not have.
  for (const auto& [word, anchor] : pointers_) {
    const Resident* const resident = store.ledger.atDevice(anchor);
    if (!resident || found.contains(resident->device) || resident->hold == Hold::Constant || store.isFreed(*resident))
      continue;
    segmentOf(anchor).isConst = false;
    isComplete_ = isComplete_ && resident->isPlain;
  }
  noteIndexed(device, regions);
  std::ranges::sort(pointers_);
  for (const auto& [address, segment] : found) segments_.push_back(segment);
  noteWritable();
}

void Reach::noteIndexed(const DeviceGraph& device, std::span<const Region> regions) {
  std::set<const Resident*> indexed = device.indexedResidents();
  if (regions.front().isIndexed) indexed.insert(store_.ledger.atDevice(self_));
  for (const Resident* resident : indexed)
    if (!resident->isWhole) guardedRanges_.push_back({resident->device, resident->onDevice().end});
  std::ranges::sort(guardedRanges_, {}, &format::GuardedRange::start);

  constexpr std::size_t mostPaths = 16;
  for (std::size_t index = 0;
       index < regions.size() && guardedPaths_.size() < std::min(guardedRanges_.size(), mostPaths); ++index) {
    const Region& region = regions[index];
    const Resident* const resident = region.isIndexed ? store_.ledger.atDevice(region.address) : nullptr;
    if (!resident || resident->isWhole || guardedPaths_.contains(resident->device)) continue;
    const graph::Paths paths(store_.plans(), device, regions);
    guardedPaths_[resident->device] = region.parent == format::none ? "" : paths.to(region.parent, region.from).text();
  }

  // Without its container, nothing says where the other objects of an array lead.
  std::erase_if(indexed, [](const Resident* resident) { return resident->isPlain || resident->hold != Hold::Storage; });
  for (std::size_t index = 0; index < regions.size() && !indexed.empty(); ++index)
    if (regions[index].isBlock()) indexed.erase(store_.ledger.atDevice(regions[index].address));
  isComplete_ = isComplete_ && indexed.empty();
}

std::optional<std::string> Reach::pathTo(Address guarded) const {
  const auto found = guardedPaths_.find(store_.ledger.atDevice(guarded)->device);
  return found == guardedPaths_.end() ? std::nullopt : std::optional(found->second);
}

void Reach::noteWritable() {
  for (const Segment& segment : segments_) {
    if (!segment.isPlain) shape_.add(segment.room);
    // Small objects may have mutable members. A large array that is only const may be in read-only memory.
    const bool isReadOnly = segment.isConst && segment.isPlain && segment.bytes.size() >= largeBytes;
    writable_.add(isReadOnly ? segment.room.within({0, segment.bytes.start}) : segment.room);
  }
  if (isComplete_) return;
  for (const auto& [address, resident] : store_.ledger.all())
    if (resident.hold != Hold::Constant && !segmentAt(address)) writable_.add(resident.room);
}

const Reach::Outlook& Reach::outlook(bool& isNew) {
  const auto holds = [&](const Reading& reading) { return valueOf(reading.bytes) == reading.value; };
  isNew = !outlook_ || !std::ranges::all_of(readings_, holds);
  if (!isNew) return *outlook_;

  readings_.clear();
  Outlook& made = outlook_.emplace(Outlook{});
  if (isComplete_) made.forecast = graph::forecast(store_.view.module().catalog(), program_, *this, self_);
  const graph::Writes& writes = made.forecast.writes;
  if (program_.storageUse.usesHostBytes())
    for (std::uint32_t index = 0; index < segments_.size(); ++index)
      if (writes.mayHoldObjects(index)) store_.ledger.storage.add(segments_[index].room);
  made.writesPointers = writes.isAnywhere;
  const auto add = [&](Interval bytes, std::uint32_t segment, graph::Writes::Change change) {
    if (change == graph::Writes::Change::None) return;
    made.writes.add(bytes);
    made.writesPointers =
        made.writesPointers || (change == graph::Writes::Change::Anything && !segments_[segment].isPlain);
  };
  for (const auto& [span, change] : writes.parts) add(Interval::of(span.address, span.size), span.segment, change);
  for (std::uint32_t index = 0; index < writes.wholes.size(); ++index)
    add(segments_[index].room, index, writes.wholes[index]);
  return made;
}

std::optional<Reach::Span> Reach::segmentAt(Address address) const {
  const auto after =
      std::ranges::upper_bound(segments_, address, {}, [](const Segment& segment) { return segment.bytes.start; });
  if (after == segments_.begin() || address > after[-1].bytes.end) return std::nullopt;
  return Span{static_cast<std::uint32_t>(after - segments_.begin() - 1), after[-1].bytes.start, after[-1].bytes.size()};
}

std::optional<std::uint64_t> Reach::read(std::uint32_t /*segment*/, Address address, std::uint64_t size) const {
  const Interval bytes = Interval::of(address, size);
  return readings_.emplace_back(Reading{bytes, valueOf(bytes)}).value;
}

std::uint64_t Reach::valueOf(Interval bytes) const {
  std::uint64_t value = 0;
  std::memcpy(&value, store_.replica.read(bytes), bytes.size());
  return value;
}

bool Reach::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  if (segments_[part.segment].isPlain) return true;
  const Interval bytes = part.size == 0 ? segments_[part.segment].bytes : Interval::of(part.address, part.size);
  for (auto next = std::ranges::lower_bound(pointers_, std::pair(bytes.start, Address{0}));
       next != pointers_.end() && next->first < bytes.end; ++next)
    if (const std::optional<Span> target = segmentAt(next->second)) visit(target->segment);
  return true;
}

}  // namespace rhizome::mirror
