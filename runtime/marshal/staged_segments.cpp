#include "runtime/marshal/staged_segments.hpp"

#include <algorithm>
#include <utility>

namespace rhizome::runtime {

std::optional<SegmentGraph::Span> StagedSegments::segmentAt(Address address) const {
  for (const PackedRows& rows : snapshot_.packedRows())
    if (rows.onDevice().contains({address, address}))
      return Span{snapshot_.segmentOf(rows), rows.onDevice().start, rows.onDevice().size()};
  const std::uint32_t segment = placement_.find(address);
  if (segment == format::none) return std::nullopt;
  return Span{segment, placement_.addressOf(segment), layout_.segments()[segment].size};
}

std::optional<std::uint64_t> StagedSegments::read(std::uint32_t segment, Address address, std::uint64_t size) const {
  std::uint64_t value = 0;
  if (segment >= layout_.segments().size()) {
    const PackedRows& rows = snapshot_.packedRows()[segment - layout_.segments().size()];
    rows.upload().copy(address, std::as_writable_bytes(std::span(&value, 1)).first(size));
    return value;
  }
  const Segment& holder = layout_.segments()[segment];
  const Address host = address - placement_.shiftOf(segment);
  if (host + size <= holder.address + holder.used)
    std::memcpy(&value, Placement::isDirect(holder) ? hostBytes(host) : snapshot_.staged() + address, size);
  return value;
}

bool StagedSegments::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  if (part.segment >= layout_.segments().size() || layout_.segments()[part.segment].isPlain) return true;
  if (const std::uint32_t owner = layout_.segments()[part.segment].owner; layout_.regions()[owner].isPacked) {
    const PackedRows& rows = *std::ranges::lower_bound(snapshot_.packedRows(), layout_.regions()[owner].address, {},
                                                       [](const PackedRows& one) { return one.array().address; });
    visit(snapshot_.segmentOf(rows));
    if (rows.hasInlineRows()) visit(part.segment);
    return true;
  }
  const Address start = part.address - placement_.shiftOf(part.segment);
  for (const std::uint32_t index : layout_.regionsOf(part.segment)) {
    const Region& region = layout_.regions()[index];
    Address last = 0;
    forEachWord(region, hostBytes(region.address),
                [&](std::uint64_t offset, Word::Kind kind, Address value, Address anchor) {
                  const bool isInPart = part.size == 0 || region.address + offset - start < part.size;
                  if (kind != Word::Kind::Object || value == 0 || !isInPart || std::exchange(last, anchor) == anchor)
                    return;
                  if (const std::uint32_t target = layout_.targetOf(anchor); target != format::none) visit(target);
                });
  }
  return true;
}

}  // namespace rhizome::runtime
