#include "runtime/image/write/place_index.hpp"

namespace rhizome::runtime::image {

PlaceIndex::PlaceIndex(std::vector<const Elements*> regions) : regions_(std::move(regions)) {
  entries_.reserve(regions_.size());
  for (std::uint32_t region = 0; region < regions_.size(); ++region) add(region);
  // Of two with the same bytes, the outer was written first.
  const auto isBefore = [](const Entry& left, const Entry& right) {
    return std::tuple(left.start, right.end, left.region) < std::tuple(right.start, left.end, right.region);
  };
  if (!std::ranges::is_sorted(entries_, isBefore)) std::ranges::sort(entries_, isBefore);
  for (std::uint32_t index = 1; index < entries_.size(); ++index) {
    std::uint32_t outer = index - 1;
    while (outer != format::none && entries_[outer].end < entries_[index].end) outer = entries_[outer].enclosing;
    entries_[index].enclosing = outer;
  }
}

void PlaceIndex::add(std::uint32_t region) {
  const Elements& elements = *regions_[region];
  const std::uint64_t size = elements.type->size;
  if (elements.isContiguous()) {
    if (elements.at != 0) entries_.push_back({elements.at, elements[elements.count], 0, region});
    return;
  }
  if (elements.nodes)
    headers_[headerOf(elements)] = region;
  else
    deques_[stateAt<DequeState>(headerOf(elements)).start.mapEntry] = region;
  for (std::uint64_t index = 0; index < elements.count; ++index) {
    const Address start = elements[index];
    if (!elements.nodes && index > 0 && entries_.back().end == start)
      entries_.back().end += size;
    else
      entries_.push_back({start, start + size, index, region});
  }
}

PlaceIndex::Entries PlaceIndex::around(Address address) const {
  Entries found;
  const auto addFrom = [&](const auto after) {
    for (std::uint32_t index = after - entries_.begin() - 1; index != format::none; index = entries_[index].enclosing)
      if (address <= entries_[index].end && std::ranges::count(found, &entries_[index]) == 0)
        found.push_back(&entries_[index]);
  };
  auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  addFrom(after);
  while (after != entries_.begin() && after[-1].start == address) --after;
  addFrom(after);
  return found;
}

std::optional<Place> PlaceIndex::find(Address address, const Wanted& wanted,
                                      std::initializer_list<PlaceKind> kinds) const {
  const Entries candidates = around(address);
  for (const PlaceKind kind : kinds)
    for (const Entry* entry : candidates) {
      const Elements& region = *regions_[entry->region];
      const std::uint64_t offset = entry->firstIndex * region.type->size + (address - entry->start);
      if (locate(region, offset, kind, wanted) == address) return Place{entry->region, offset, kind};
    }
  return std::nullopt;
}

std::optional<Place> PlaceIndex::findEndBefore(Address start, Address address, const Wanted& wanted) const {
  const auto after = std::ranges::upper_bound(entries_, address, {}, &Entry::start);
  const Entry* outermost = nullptr;
  for (std::uint32_t index = after - entries_.begin() - 1; index != format::none; index = entries_[index].enclosing)
    if (entries_[index].start >= start) outermost = &entries_[index];
  if (!outermost || address <= outermost->end) return std::nullopt;
  return find(outermost->end, wanted, {PlaceKind::End, PlaceKind::Position});
}

std::optional<Place> PlaceIndex::findIterator(const Codec& iterator, Address at) const {
  if (iterator.variety == Variety::DequeIterator) return findInDeque(iterator, at);
  const Address node = load(hostBytes(at));
  if (const auto header = headers_.find(node);
      header != headers_.end() && iteratesOver(iterator, *regions_[header->second]))
    return Place{header->second, regions_[header->second]->count, PlaceKind::End};
  const Address value = node + iterator.nodes.valueAt;
  for (const Entry* entry : around(value))
    if (entry->start == value && iteratesOver(iterator, *regions_[entry->region]))
      return Place{entry->region, entry->firstIndex, PlaceKind::Object};
  return std::nullopt;
}

std::optional<Place> PlaceIndex::findInDeque(const Codec& iterator, Address at) const {
  const auto position = load<DequeIterator>(hostBytes(at));
  const auto after = deques_.upper_bound(position.mapEntry);
  if (after == deques_.begin()) return std::nullopt;
  const std::uint32_t number = std::prev(after)->second;
  const Elements& region = *regions_[number];
  const DequeIterator& start = stateAt<DequeState>(headerOf(region)).start;
  const std::uint64_t index = position.distanceFrom(start, region.type->size);
  if (!iteratesOver(iterator, region) || index > region.count ||
      start.advancedBy(index, region.type->size).element != position.element)
    return std::nullopt;
  return Place{number, index, index == region.count ? PlaceKind::End : PlaceKind::Object};
}

}  // namespace rhizome::runtime::image
