#include "runtime/traverse/layout.hpp"

#include <boost/sort/spreadsort/integer_sort.hpp>

namespace rhizome::runtime {
namespace {

/// By address, and the longer first. A radix sort keeps the time linear.
PooledVector<std::uint32_t> sortedByAddress(std::span<const Region> regions) {
  using Key = std::pair<Address, std::uint32_t>;
  PooledVector<Key> keys;
  keys.reserve(regions.size());
  for (std::uint32_t index = 0; index < regions.size(); ++index) keys.emplace_back(regions[index].address, index);
  boost::sort::spreadsort::integer_sort(
      keys.begin(), keys.end(), [](const Key& key, unsigned shift) { return key.first >> shift; },
      [](const Key& a, const Key& b) { return a.first < b.first; });
  PooledVector<std::uint32_t> order;
  order.reserve(keys.size());
  for (std::size_t first = 0; first < keys.size(); first = order.size()) {
    while (order.size() < keys.size() && keys[order.size()].first == keys[first].first)
      order.push_back(keys[order.size()].second);
    if (order.size() - first > 1)
      std::ranges::sort(std::span(order).subspan(first), {},
                        [&](std::uint32_t index) { return std::pair(~regions[index].limit(), index); });
  }
  return order;
}

/// Of overlapping regions, the one with the highest priority decides what their segment is.
int priorityOf(Ownership ownership) {
  using enum Ownership;
  if (ownership == Constant) return 4;
  if (ownership == Variable) return 3;
  if (isBlock(ownership)) return 2;
  return ownership == Root || ownership == Pointee || ownership == View ? 1 : 0;
}

/// A block, a variable or a constant.
bool hasKnownExtent(Ownership ownership) { return priorityOf(ownership) >= priorityOf(Ownership::Storage); }

/// Whether the last bytes of an object are those of an array of `element`.
bool endsWithArrayOf(const Plan& plan, const Plan& element) {
  if (plan.parts.empty()) return false;
  const Subobject& last = plan.parts.back();
  if (last.offset + last.size() != plan.size) return false;
  return (last.kind == Subobject::Kind::Elements && last.plan == &element) || endsWithArrayOf(*last.plan, element);
}

}  // namespace

Layout::Layout(Regions regions)
    : regions_(std::move(regions)),
      byAddress_(sortedByAddress(regions_)),
      segmentOf_(regions_.size()),
      isOutermost_(regions_.size()) {
  segments_.reserve(regions_.size());
  starts_.reserve(regions_.size() + 1);
  for (std::uint32_t place = 0; place < byAddress_.size(); ++place) {
    add(byAddress_[place]);
    if (starts_.size() < segments_.size()) starts_.push_back(place);
  }
  starts_.push_back(byAddress_.size());
  buildIndex();
}

void Layout::add(std::uint32_t index) {
  const Region& region = regions_[index];
  if (!continuesLastSegment(region))
    segments_.push_back({.address = region.address, .owner = index, .ownership = region.ownership});
  if (region.isPacked) holders_.add(region.bytes());
  Segment& segment = segments_.back();
  segmentOf_[index] = segments_.size() - 1;
  if (region.limit() > segment.end()) {
    // What follows a kernel object has no known end.
    if (segment.ownership == Ownership::Root && region.isBorrowed()) segment.isWhole = false;
    segment.size = region.limit() - segment.address;
    isOutermost_[index] = true;
    lastOutermost_ = index;
  }
  // A memory resource may have its buffer inside another object.
  const bool isEmbedded = region.resource != 0 && !isOutermost_[index];
  if (!isEmbedded && priorityOf(region.ownership) > priorityOf(segment.ownership)) {
    segment.owner = index;
    segment.ownership = region.ownership;
  }
  segment.used = std::max(segment.used, region.end() - segment.address);
  segment.alignmentBits = std::max(segment.alignmentBits, region.alignmentBits());
  segment.isPlain = segment.isPlain && region.plan->isPlain();
  segment.isConst = segment.isConst && (region.isConst || region.ownership == Ownership::Inline);
  segment.isDiffed = (segment.isDiffed || region.isDiffed) && !hasKnownExtent(segment.ownership);
  segment.isWhole = segment.isWhole || region.isWhole || (!isEmbedded && hasKnownExtent(region.ownership)) ||
                    (region.ownership == Ownership::Root && !region.isIndexed);
}

/// A pointer just past an array may be its end, or may point to a neighbour. Keeping the two adjacent serves both.
bool Layout::continuesLastSegment(const Region& region) const {
  if (segments_.empty() || region.address > segments_.back().end()) return false;
  if (region.address < segments_.back().end() || (region.isBorrowed() && region.limit() == region.address)) return true;
  if (region.ownership != Ownership::Pointee ||
      priorityOf(segments_.back().ownership) != priorityOf(Ownership::Pointee))
    return false;
  const Region& last = regions_[lastOutermost_];
  return (last.ownership == Ownership::View && last.plan == region.plan) || endsWithArrayOf(*last.plan, *region.plan);
}

void Layout::buildIndex() {
  for (std::uint32_t next = 0; next < segments_.size();) {
    const Address page = segments_[next].address >> pageBits;
    Address line = page << pageBits;
    for (std::uint32_t& before : index_[page]) {
      before = next;
      line += 1 << lineBits;
      while (next < segments_.size() && segments_[next].address < line) ++next;
    }
  }
}

std::uint32_t Layout::find(Address address) const {
  std::size_t after = 0;
  if (const Page* page = index_.find(address >> pageBits)) {
    after = (*page)[(address >> lineBits) % page->size()];
    while (after < segments_.size() && segments_[after].address <= address) ++after;
  } else {
    after = std::ranges::upper_bound(segments_, address, {}, &Segment::address) - segments_.begin();
  }
  return after > 0 && address <= segments_[after - 1].end() ? after - 1 : format::none;
}

std::uint32_t Layout::targetOf(Address anchor) const {
  const std::uint32_t index = find(anchor);
  const bool startsControlBlock =
      index != format::none && segments_[index].ownership == Ownership::Shared && segments_[index].address == anchor;
  return startsControlBlock && index > 0 && segments_[index - 1].end() == anchor ? index - 1 : index;
}

}  // namespace rhizome::runtime
