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
  if (host + size <= holder.address + holder.used)
    std::memcpy(&value, Placement::isDirect(holder) ? hostBytes(host) : staged() + address, size);
  return value;
}

bool Snapshot::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  if (part.segment >= layout().segments().size() || layout().segments()[part.segment].isPlain) return true;
  if (const std::uint32_t owner = layout().segments()[part.segment].owner; layout().regions()[owner].isPacked) {
    const PackedRows& rows = *std::ranges::lower_bound(graph_.packed, layout().regions()[owner].address, {},
                                                       [](const PackedRows& one) { return one.array().address; });
    visit(segmentOf(rows));
    if (rows.hasInlineRows()) visit(part.segment);
    return true;
  }
  const Address start = part.address - placement_.shiftOf(part.segment);
  for (const std::uint32_t index : layout().regionsOf(part.segment)) {
    const Region& region = layout().regions()[index];
    Address last = 0;
    forEachWord(region, hostBytes(region.address),
                [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                  const bool isInPart = part.size == 0 || region.address + offset - start < part.size;
                  if (kind != Word::Kind::Object || value == 0 || !isInPart || std::exchange(last, anchor) == anchor)
                    return;
                  if (const std::uint32_t target = layout().targetOf(anchor); target != format::none) visit(target);
                });
  }
  return true;
}

}  // namespace rhizome::runtime
