#include "runtime/mirror/intervals.hpp"

namespace rhizome::mirror {

void Intervals::add(Interval added) {
  if (added.start >= added.end) return;
  auto next = ends_.upper_bound(added.start);
  const bool continues = next != ends_.begin() && std::prev(next)->second >= added.start;
  Address& end = (continues ? std::prev(next) : ends_.emplace_hint(next, added.start, added.end))->second;
  end = std::max(end, added.end);
  for (; next != ends_.end() && next->first <= end; next = ends_.erase(next)) end = std::max(end, next->second);
}

void Intervals::add(const Intervals& others) {
  for (const auto& [start, end] : others) add({start, end});
}

void Intervals::remove(Interval removed) {
  if (removed.start >= removed.end) return;
  for (auto next = firstEndingAfter(removed.start); next != ends_.end() && next->first < removed.end;) {
    const auto [start, end] = *next;
    next = ends_.erase(next);
    if (start < removed.start) ends_.emplace_hint(next, start, removed.start);
    if (end > removed.end) ends_.emplace_hint(next, removed.end, end);
  }
}

void Intervals::move(Interval from, std::uint64_t distance) {
  const std::vector<Interval> moved = inside(from);
  remove(from);
  for (const Interval& part : moved) add(part.movedBy(distance));
}

bool Intervals::contains(Interval part) const {
  const auto found = firstEndingAfter(part.start);
  return found != ends_.end() && found->first <= part.start && part.end <= found->second;
}

bool Intervals::meets(Interval part) const {
  const auto found = firstEndingAfter(part.start);
  return part.start < part.end && found != ends_.end() && found->first < part.end;
}

bool Intervals::meets(const Intervals& others) const {
  if (others.ends_.size() > ends_.size()) return others.meets(*this);
  return std::ranges::any_of(others.ends_, [&](const auto& part) { return meets(Interval{part.first, part.second}); });
}

std::vector<Interval> Intervals::inside(Interval bounds) const {
  std::vector<Interval> parts;
  if (bounds.start >= bounds.end) return parts;
  for (auto next = firstEndingAfter(bounds.start); next != ends_.end() && next->first < bounds.end; ++next)
    parts.push_back(bounds.within({next->first, next->second}));
  return parts;
}

std::vector<Interval> Intervals::gaps(Interval bounds) const {
  std::vector<Interval> parts;
  for (const Interval& part : inside(bounds)) {
    if (bounds.start < part.start) parts.push_back({bounds.start, part.start});
    bounds.start = part.end;
  }
  if (bounds.start < bounds.end) parts.push_back(bounds);
  return parts;
}

std::vector<Interval> Intervals::list(std::uint64_t bridged) const {
  std::vector<Interval> parts;
  for (const auto& [start, end] : ends_) {
    if (parts.empty() || start - parts.back().end > bridged) parts.push_back({start, end});
    parts.back().end = end;
  }
  return parts;
}

Intervals::Ends::const_iterator Intervals::firstEndingAfter(Address address) const {
  const auto next = ends_.upper_bound(address);
  return next != ends_.begin() && std::prev(next)->second > address ? std::prev(next) : next;
}

}  // namespace rhizome::mirror
