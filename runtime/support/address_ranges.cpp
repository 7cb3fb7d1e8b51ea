#include "runtime/support/address_ranges.hpp"

namespace rhizome::runtime {

void AddressRanges::add(AddressRange added) {
  if (added.empty() || (!patterns_.empty() && contains(added))) return;
  expandPatterns(added);
  auto entry = ends_.floor(added.start);
  if (entry == ends_.end() || entry->value < added.start) entry = ends_.insert(added.start, added.end);
  // Erasing later entries leaves this one where it is.
  auto next = entry;
  for (++next; next != ends_.end() && next->key <= added.end; next = ends_.erase(next))
    added.end = std::max(added.end, next->value);
  entry->value = std::max(entry->value, added.end);
}

void AddressRanges::add(const AddressRanges& others) {
  for (const AddressRange& part : others.list()) add(part);
}

void AddressRanges::remove(AddressRange removed) {
  if (!meets(removed)) return;
  expandPatterns(removed);
  Address end = removed.end;
  for (auto next = firstEndingAfter(removed.start); next != ends_.end() && next->key < removed.end;) {
    end = std::max(end, next->value);
    next->value = removed.start;
    next = next->key < removed.start ? ++next : ends_.erase(next);
  }
  if (end > removed.end) ends_.insert(removed.end, end);
}

void AddressRanges::move(AddressRange from, std::uint64_t distance) {
  const List moved = inside(from);
  remove(from);
  for (const AddressRange& part : moved) add(part.movedBy(distance));
}

void AddressRanges::assign(const StridedRanges& pattern) {
  remove(pattern.array);
  if (pattern.members.empty()) return;
  if (pattern.members.front().size() == pattern.stride) return add(pattern.array);
  patterns_.push_back(pattern);
}

bool AddressRanges::matches(const StridedRanges& pattern) const {
  if (pattern.members.empty()) return !meets(pattern.array);
  if (pattern.members.front().size() == pattern.stride) return contains(pattern.array);
  return std::ranges::find(patterns_, pattern) != patterns_.end();
}

bool AddressRanges::contains(AddressRange part) const {
  if (const std::int64_t elements = patternElementsIn(part); elements >= 0) return elements == 0 && gaps(part).empty();
  const std::optional<AddressRange> found = rangeAt(part.start);
  return found && part.end <= found->end;
}

std::optional<AddressRange> AddressRanges::rangeAt(Address address) const {
  const auto found = ends_.floor(address);
  return found != ends_.end() && address < found->value ? std::optional(AddressRange{found->key, found->value})
                                                        : std::nullopt;
}

std::optional<Address> AddressRanges::firstFit(std::uint64_t size, std::size_t most) const {
  for (auto next = ends_.begin(); next != ends_.end() && most-- > 0; ++next)
    if (next->value - next->key >= size) return next->key;
  return std::nullopt;
}

bool AddressRanges::meets(AddressRange part) const {
  if (const std::int64_t elements = patternElementsIn(part); elements >= 0)
    return elements > 0 || !inside(part).empty();
  const auto found = firstEndingAfter(part.start);
  return !part.empty() && found != ends_.end() && found->key < part.end;
}

bool AddressRanges::meets(const AddressRanges& others) const {
  return std::ranges::any_of(others.inside(allAddresses), [&](AddressRange part) { return meets(part); });
}

AddressRanges::List AddressRanges::inside(AddressRange bounds) const {
  List parts;
  if (bounds.empty()) return parts;
  for (auto next = firstEndingAfter(bounds.start); next != ends_.end() && next->key < bounds.end; ++next)
    parts.push_back(bounds.within({next->key, next->value}));
  if (patternElementsIn(bounds) < 0) return parts;
  for (const StridedRanges& pattern : patterns_)
    pattern.forEachIn(bounds, [&](AddressRange part) { parts.push_back(part); });
  std::ranges::sort(parts);
  const std::vector<AddressRange> apart(parts.begin(), parts.end());
  parts.clear();
  for (const AddressRange& part : apart) appendRange(parts, part);
  return parts;
}

AddressRanges::List AddressRanges::gaps(AddressRange bounds) const {
  List parts;
  for (const AddressRange& part : inside(bounds)) {
    appendRange(parts, {bounds.start, part.start});
    bounds.start = part.end;
  }
  appendRange(parts, bounds);
  return parts;
}

std::vector<AddressRange> AddressRanges::list(std::uint64_t gap) const {
  std::vector<AddressRange> parts;
  for (const AddressRange& part : inside(allAddresses)) appendRange(parts, part, gap);
  return parts;
}

SortedMap<Address>::Iterator AddressRanges::firstEndingAfter(Address address) const {
  auto found = ends_.floor(address);
  return found == ends_.end() ? ends_.begin() : found->value > address ? found : ++found;
}

std::int64_t AddressRanges::patternElementsIn(AddressRange part) const {
  std::int64_t most = -1;
  for (const StridedRanges& pattern : patterns_)
    if (part.meets(pattern.array))
      most = std::max<std::int64_t>(most, part.within(pattern.array).size() / pattern.stride);
  return most;
}

void AddressRanges::expandPatterns(AddressRange part) {
  for (std::size_t index = patterns_.size(); index-- > 0;) {
    if (!part.meets(patterns_[index].array)) continue;
    const StridedRanges pattern = std::move(patterns_[index]);
    patterns_.erase(patterns_.begin() + index);
    if (!part.contains(pattern.array)) pattern.forEachIn(pattern.array, [&](AddressRange member) { add(member); });
  }
}

}  // namespace rhizome::runtime
