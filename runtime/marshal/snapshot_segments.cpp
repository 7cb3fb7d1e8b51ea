// A staged snapshot, in the form that `summarizeAccesses` reads.
#include "runtime/marshal/snapshot.hpp"

namespace rhizome::runtime {

std::optional<SegmentGraph::Span> Snapshot::segmentAt(Address address) const {
  for (const PackedRows& rows : graph_.packed)
    if (rows.onDevice().contains({address, address}))
      return Span{segmentOf(rows), rows.onDevice().start, rows.onDevice().size()};
  const std::uint32_t segment = placement_.find(address);
  if (segment == format::none) return std::nullopt;
  return Span{segment, placement_.addressOf(segment), layout().segments()[segment].size};
}

std::optional<std::uint64_t> Snapshot::read(std::uint32_t segment, Address address, std::uint64_t size) const {
  std::uint64_t value = 0;
  if (segment >= layout().segments().size()) {
    const PackedRows& rows = graph_.packed[segment - layout().segments().size()];
    rows.upload().copy(address, std::as_writable_bytes(std::span(&value, 1)).first(size));
    return value;
  }
  const Segment& holder = layout().segments()[segment];
  const Address host = address - placement_.shiftOf(segment);
  if (host + size > holder.address + holder.used) return value;
  if (isLongArray(layout().regions()[holder.owner]))
    packedIn(holder.bytes())
        .front()
        .holderUpload()
        .copy(address, std::as_writable_bytes(std::span(&value, 1)).first(size));
  else
    std::memcpy(&value, Placement::isDirect(holder) ? hostBytes(host) : staged() + address, size);
  return value;
}

std::span<const PackedRows> Snapshot::packedIn(AddressRange host) const {
  const auto first = std::ranges::partition_point(
      graph_.packed, [&](const PackedRows& one) { return one.holder().end() <= host.start; });
  return {first, std::partition_point(first, graph_.packed.end(),
                                      [&](const PackedRows& one) { return one.holder().address < host.end; })};
}

std::optional<std::uint32_t> Snapshot::deadEndOf(std::uint32_t segment) const {
  if (segment < layout().segments().size()) return std::nullopt;
  const PackedRows& rows = graph_.packed[segment - layout().segments().size()];
  return rows.isOfContainer() ? std::optional(layout().find(rows.holder().address)) : std::nullopt;
}

bool Snapshot::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  const std::size_t segmentCount = layout().segments().size();
  const auto visitWhatHolderReaches = [&](const PackedRows& rows) {
    visit(segmentOf(rows));
    if (rows.facts().pointsToHolder && !rows.isOfContainer()) visit(layout().find(rows.holder().address));
    std::ranges::for_each(rows.facts().segments, visit);
    for (const std::uint32_t other : rows.facts().others) visit(segmentCount + other);
  };
  if (part.segment >= segmentCount) {
    const PackedRows& rows = graph_.packed[part.segment - segmentCount];
    if (!rows.facts().isSimple) visitWhatHolderReaches(rows);
    return true;
  }
  const Segment& segment = layout().segments()[part.segment];
  if (segment.isPlain) return true;
  const Address start = part.address - placement_.shiftOf(part.segment);
  const AddressRange bytes = part.size == 0 ? segment.bytes() : AddressRange::of(start, part.size);
  std::ranges::for_each(packedIn(bytes), visitWhatHolderReaches);
  for (const std::uint32_t index : layout().regionsOf(part.segment)) {
    const Region& region = layout().regions()[index];
    if (region.isPacked) continue;
    Address last = 0;
    forEachWord(
        region, hostBytes(region.address), [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
          const bool isInPart = part.size == 0 || region.address + offset - start < part.size;
          if (kind != Word::Kind::Object || value == 0 || !isInPart ||
              !packedIn(AddressRange::of(region.address + offset, 1)).empty() || std::exchange(last, anchor) == anchor)
            return;
          if (const std::uint32_t target = layout().targetOf(anchor); target != format::none) visit(target);
        });
  }
  return true;
}

}  // namespace rhizome::runtime
