#include "runtime/marshal/placement.hpp"

#include "format/arena.hpp"
#include "runtime/types/allocation.hpp"

namespace rhizome::runtime {
namespace {

/// Devices read fastest from the start of a cache line.
constexpr std::uint64_t directAlignment = 256;

}  // namespace

Address endOfStatics(const format::Catalog& catalog) {
  return catalog.statics.empty() ? format::staticsAddress
                                 : catalog.statics.back().address + catalog.statics.back().size;
}

Placement::Placement(const format::Catalog& catalog, const Layout& layout, std::span<PackedRows> packed,
                     bool hasHeaders)
    : layout_(layout),
      packed_(packed),
      headerBytes_(hasHeaders ? sizeof(format::BlockHeader) : 0),
      addresses_(layout.segments().size()) {
  const std::span<const Segment> segments = layout.segments();
  order_.reserve(segments.size());
  for (std::uint32_t index = 0; index < segments.size(); ++index) {
    if (!segments[index].isStatic()) continue;
    const Region& owner = layout.regions()[segments[index].owner];
    addresses_[index] = catalog.statics[owner.from].address - (owner.address - segments[index].address);
    order_.push_back(index);
  }
  std::ranges::sort(order_, {}, [&](std::uint32_t index) { return addresses_[index]; });

  end_ = endOfStatics(catalog);
  for (std::uint32_t index = 0; index < segments.size(); ++index)
    if (!segments[index].isStatic() && !isDirect(segments[index])) append(index, sizeof(Address));
  stagedEnd_ = end_;
  for (std::uint32_t index = 0; index < segments.size(); ++index)
    if (!segments[index].isStatic() && isDirect(segments[index])) append(index, directAlignment);
  end_ = alignUp(end_ + 1, directAlignment);
  for (PackedRows& rows : packed) {
    const Address holder = rows.holder().address;
    rows.placeAt(end_, holder + shiftOf(layout.find(holder)), std::bind_front(&Placement::shiftAt, this));
    end_ = rows.onDevice().end + PackedRows::alignment;
  }
}

std::optional<std::uint64_t> Placement::shiftAt(Address anchor) const {
  const std::uint32_t segment = layout_.targetOf(anchor);
  if (segment == format::none || anchor == layout_.segments()[segment].end())
    for (const PackedRows& rows : packed_)
      if (const std::optional<std::uint64_t> shift = rows.shiftAt(anchor)) return shift;
  return segment == format::none ? std::nullopt : std::optional(shiftOf(segment));
}

bool Placement::isDirect(const Segment& segment) {
  return segment.isPlain && !segment.isDiffed && segment.size >= directBytes &&
         segment.ownership != Ownership::Constant && segment.ownership != Ownership::Root;
}

std::uint32_t Placement::find(Address address) const {
  if (address >= end_) return format::none;
  const auto after =
      std::ranges::upper_bound(order_, address, {}, [&](std::uint32_t index) { return addresses_[index]; });
  if (after == order_.begin()) return format::none;
  const std::uint32_t index = *std::prev(after);
  return address <= addresses_[index] + layout_.segments()[index].size ? index : format::none;
}

std::optional<Mapping> Placement::mappingAt(Address device) const {
  if (const std::uint32_t index = find(device); index != format::none)
    return Mapping{layout_.segments()[index].address, addresses_[index], layout_.segments()[index].size};
  for (const PackedRows& rows : packed_)
    if (const std::optional<Mapping> row = rows.rowAt(device)) return row;
  return std::nullopt;
}

/// Leaves a gap, so that the end of one segment is never the start of the next.
void Placement::append(std::uint32_t segment, std::uint64_t alignment) {
  const Segment& placed = layout_.segments()[segment];
  addresses_[segment] =
      alignUp(end_ + std::max<std::uint64_t>(headerBytes_, 1), std::max(alignment, placed.alignment())) + placed.skew();
  end_ = addresses_[segment] + placed.size;
  order_.push_back(segment);
}

bool isWholeAllocation(const Segment& segment) {
  if (segment.isWhole) return true;
  const std::optional<Allocation> allocation = allocationAt(segment.address);
  return allocation && allocation->liesWithin(segment.address, segment.address + segment.used);
}

std::vector<format::GuardedRange> Placement::guardedRanges(std::span<const Address> unbounded) const {
  std::vector<format::GuardedRange> ranges;
  for (const Address pointer : unbounded) {
    const std::uint32_t index = layout_.find(pointer);
    if (index == format::none || isWholeAllocation(layout_.segments()[index])) continue;
    ranges.push_back({addressOf(index), addressOf(index) + layout_.segments()[index].used});
  }
  std::ranges::sort(ranges, {}, &format::GuardedRange::start);
  ranges.erase(std::ranges::unique(ranges, {}, &format::GuardedRange::start).begin(), ranges.end());
  return ranges;
}

}  // namespace rhizome::runtime
