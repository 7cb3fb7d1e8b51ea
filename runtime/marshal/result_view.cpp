#include "runtime/marshal/result_view.hpp"

#include "runtime/marshal/byte_storage.hpp"
#include "runtime/types/path.hpp"

namespace rhizome::runtime {
namespace {

bool isStagedAndMutable(const Segment& segment) {
  return segment.ownership != Ownership::Constant && !Placement::isDirect(segment);
}

}  // namespace

ResultView::ResultView(const Snapshot& snapshot, BufferSource& buffer, AddressRange arena)
    : DeviceView(snapshot.plans(), snapshot.placement(), cache_),
      snapshot_(snapshot),
      placement_(snapshot.placement()),
      arena_(arena),
      cache_(buffer) {
  // Most launches look only at staged segments, and a smaller cache is more likely to be in the pool.
  const bool looksFurther = !arena.empty() || placement_.headerBytes() != 0 || plans().program()->storageUse.writes();
  cache_.setEnd(looksFurther ? std::max(arena.end, snapshot.end()) : placement_.stagedEnd());

  std::vector<AddressRange> wanted{AddressRange::of(format::headerAddress, sizeof(format::HeapHeader))};
  for (const std::uint32_t index : placement_.order()) {
    const Segment& segment = snapshot.layout().segments()[index];
    const Address address = placement_.addressOf(index);
    const AddressRange bytes{address - (segment.isStatic() ? 0 : placement_.headerBytes()),
                             address + (cameBackStaged(index) ? segment.size : 0)};
    appendRange(wanted, bytes, bridgedBytes);
  }
  cache_.prefetch(wanted);
}

void ResultView::complete() {
  const std::span<const Segment> segments = snapshot_.layout().segments();
  for (const std::uint32_t index : placement_.order()) {
    if (!isStagedAndMutable(segments[index]) || cameBackStaged(index)) continue;
    const AddressRange bytes = AddressRange::of(placement_.addressOf(index), segments[index].used);
    std::memcpy(cache_.overwrite(bytes), snapshot_.staged() + bytes.start, bytes.size());
  }
  if (!arena_.empty()) addArena(arena_.start);
}

bool ResultView::cameBackStaged(std::uint32_t segment) const {
  return isStagedAndMutable(snapshot_.layout().segments()[segment]) && snapshot_.accesses().writes.mayChange(segment);
}

format::BlockHeader ResultView::headerOf(std::uint32_t segment) const {
  return load<format::BlockHeader>(cache_.at(placement_.addressOf(segment) - placement_.headerBytes()));
}

bool ResultView::isFreed(std::uint32_t segment) const {
  return placement_.headerBytes() != 0 && !snapshot_.layout().segments()[segment].isStatic() &&
         headerOf(segment).state == format::BlockHeader::State::Freed;
}

bool ResultView::admit(Region& region) const {
  const std::uint32_t index = placement_.find(region.address);
  if (index == format::none) return DeviceView::admit(region);
  const Segment& segment = snapshot_.layout().segments()[index];
  const std::uint64_t shift = placement_.shiftOf(index);
  // The arrays that the host's interior pointers lead into are roots already.
  return region.ownership != Ownership::Interior && segment.ownership != Ownership::Constant && !isFreed(index) &&
         region.size() <= segment.end() + shift - region.address &&
         !isSpareElement(region, region.address - shift, snapshot_.spareElements());
}

/// A segment may be only a part of its allocation, so the host is asked.
std::optional<std::uint64_t> ResultView::arrayLength(Address address, const Plan& element) const {
  const std::optional<Mapping> mapping = placement_.mappingAt(address);
  return mapping ? Memory().arrayLength(address - mapping->shift(), element)
                 : DeviceView::arrayLength(address, element);
}

void refuseDeviceObjectsInBytes(const Snapshot& snapshot, const ResultView& results, std::span<const Region> reached) {
  const Plans& plans = snapshot.plans();
  const format::StorageUse& use = plans.program()->storageUse;
  const Layout& layout = snapshot.layout();
  const Placement& placement = snapshot.placement();
  const Writes& writes = snapshot.accesses().writes;

  // What the graph only borrowed comes back even if the results no longer lead to it.
  std::vector<Region> regions(reached.begin(), reached.end());
  std::vector<std::uint32_t> originals;
  for (std::uint32_t index = 0; index < layout.regions().size(); ++index) {
    const Region& region = layout.regions()[index];
    if (!reached.empty() && !(region.isBorrowed() && region.plan->isFlat())) continue;
    regions.push_back(region);
    regions.back().address = snapshot.deviceAddressOf(index);
    originals.push_back(index);
  }

  const auto isSuspect = [&](std::uint32_t index) {
    const std::uint32_t segment = placement.find(regions[index].address);
    if (segment == format::none) return use.writesNewBytes || writes.storage.empty();
    return use.writesHostBytes && writes.mayHoldObjects(segment) && writes.mayChange(segment) &&
           layout.segments()[segment].ownership != Ownership::Constant && !results.isFreed(segment);
  };
  HostMappings mappings;
  const auto isNewPointer = [&](std::uint32_t /*index*/, Address word, Address value) {
    if (!placement.mappingAt(value) && !results.kernelBlockAt(value) && !isSymbolicPointer(plans, value, mappings))
      return false;
    const std::uint32_t index = placement.find(word);
    if (index == format::none) return true;
    const Segment& segment = layout.segments()[index];
    const Address host = word - placement.shiftOf(index);
    return host + sizeof(Address) > segment.address + segment.used || load(hostBytes(host)) != value;
  };
  const auto found = StorageSearch{plans, results, regions, isSuspect, isNewPointer}.run();
  if (!found) return;
  const CopyError error(devicePointerInBytes);
  if (found->region < reached.size()) Paths(plans, results, reached).refuse(found->region, found->word, error);
  const std::uint32_t original = originals[found->region - reached.size()];
  Paths(plans, Memory(), layout.regions())
      .refuse(original, found->word - placement.shiftOf(layout.segmentOf(original)), error);
}

}  // namespace rhizome::runtime
