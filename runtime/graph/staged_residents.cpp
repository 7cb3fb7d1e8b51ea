#include "runtime/graph/staged_residents.hpp"

#include <algorithm>
#include <utility>

namespace rhizome::graph {

std::optional<Residents::Span> StagedResidents::segmentAt(Address address) const {
  const std::span<const Table> tables = staging_.tables();
  if (const auto after = std::ranges::upper_bound(tables, address, {}, &Table::address); after != tables.begin()) {
    const Table& table = *std::prev(after);
    if (address > table.address() + table.size()) return std::nullopt;
    return Span{segmentOfRows(table), table.address(), table.size()};
  }
  const std::uint32_t segment = staging_.placement().find(address);
  if (segment == format::none) return std::nullopt;
  return Span{segment, staging_.placement().addressOf(segment), layout_.segments()[segment].size};
}

std::optional<std::uint64_t> StagedResidents::read(std::uint32_t segment, Address address, std::uint64_t size) const {
  std::uint64_t value = 0;
  if (segment >= layout_.segments().size()) {
    const Table& table = staging_.tables()[segment - layout_.segments().size()];
    table.gather(address - table.address(), std::as_writable_bytes(std::span(&value, 1)).first(size));
    return value;
  }
  const Segment& holder = layout_.segments()[segment];
  const Address host = staging_.placement().toHost(segment, address);
  if (host + size <= holder.address + holder.used)
    std::memcpy(&value, Placement::isDirect(holder) ? hostBytes(host) : staging_.bytes() + address, size);
  return value;
}

bool StagedResidents::forEachTarget(const Span& part, const std::function<void(std::uint32_t)>& visit) const {
  if (part.segment >= layout_.segments().size() || layout_.segments()[part.segment].isPlain) return true;
  if (const std::uint32_t owner = layout_.segments()[part.segment].owner; layout_.regions()[owner].isTable) {
    const Table& table = *std::ranges::lower_bound(staging_.tables(), owner, {}, &Table::region);
    visit(segmentOfRows(table));
    if (table.hasInlineRows()) visit(part.segment);
    return true;
  }
  const Address start = staging_.placement().toHost(part.segment, part.address);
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

}  // namespace rhizome::graph
