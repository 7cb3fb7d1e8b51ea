#include "runtime/graph/layout.hpp"

#include <algorithm>
#include <bit>

namespace rhizome::graph {
namespace {

Address limitOf(const Region& region) { return region.end() + region.spare; }

/// By address, and the longer first.
std::vector<std::uint32_t> sortedByAddress(std::span<const Region> regions) {
  std::vector<std::pair<Address, std::uint32_t>> keys;
  keys.reserve(regions.size());
  for (std::uint32_t index = 0; index < regions.size(); ++index) keys.emplace_back(regions[index].address, index);
  std::ranges::stable_sort(keys, [&](const auto& a, const auto& b) {
    return a.first != b.first ? a.first < b.first : limitOf(regions[a.second]) > limitOf(regions[b.second]);
  });
  std::vector<std::uint32_t> order;
  order.reserve(keys.size());
  for (const auto& key : keys) order.push_back(key.second);
  return order;
}

/// Which of two overlapping regions decides what their segment is.
int claimOf(Hold hold) {
  switch (hold) {
    case Hold::Constant: return 4;
    case Hold::Variable: return 3;
    case Hold::Storage: return 2;
    case Hold::Root:
    case Hold::Pointee:
    case Hold::View: return 1;
    case Hold::Inline: break;
  }
  return 0;
}

/// Whether the last bytes of an object are those of an array of `element`.
bool endsWithArrayOf(const Plan& plan, const Plan& element) {
  if (plan.parts.empty()) return false;
  const Part& last = plan.parts.back();
  if (last.offset + last.size() != plan.size) return false;
  return (last.kind == Part::Kind::Elements && last.plan == &element) || endsWithArrayOf(*last.plan, element);
}

}  // namespace

Layout::Layout(std::vector<Region> regions)
    : regions_(std::move(regions)), segmentOf_(regions_.size()), isOutermost_(regions_.size()) {
  segments_.reserve(regions_.size());
  for (const std::uint32_t index : sortedByAddress(regions_)) add(index);
  buildIndex();
}

void Layout::add(std::uint32_t index) {
  const Region& region = regions_[index];
  if (!continuesLastSegment(region))
    segments_.push_back({.address = region.address, .owner = index, .hold = region.hold});
  Segment& segment = segments_.back();
  segmentOf_[index] = segments_.size() - 1;
  if (limitOf(region) > segment.end()) {
    segment.size = limitOf(region) - segment.address;
    isOutermost_[index] = true;
    lastOutermost_ = index;
  }
  if (claimOf(region.hold) > claimOf(segment.hold)) {
    segment.owner = index;
    segment.hold = region.hold;
  }
  segment.used = std::max(segment.used, region.end() - segment.address);
  segment.alignmentBits = std::max<int>(segment.alignmentBits, std::countr_zero(region.plan->alignment));
  segment.isFlat = segment.isFlat && region.plan->isFlat();
  segment.isConst = segment.isConst && (region.isConst || region.hold == Hold::Inline);
}

/// A pointer just past an array may be its end, or may point to a neighbour. Keeping the two adjacent serves both.
bool Layout::continuesLastSegment(const Region& region) const {
  if (segments_.empty() || region.address > segments_.back().end()) return false;
  if (region.address < segments_.back().end()) return true;
  if (region.hold != Hold::Pointee || claimOf(segments_.back().hold) != claimOf(Hold::Pointee)) return false;
  const Region& last = regions_[lastOutermost_];
  return (last.hold == Hold::View && last.plan == region.plan) || endsWithArrayOf(*last.plan, *region.plan);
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

}  // namespace rhizome::graph
