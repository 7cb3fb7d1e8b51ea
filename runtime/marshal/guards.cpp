#include "runtime/marshal/guards.hpp"

#include <algorithm>

#include "runtime/types/allocation.hpp"

namespace rhizome::runtime {

bool isWholeAllocation(const Segment& segment) {
  if (segment.isWhole) return true;
  const std::optional<Allocation> allocation = allocationAt(segment.address);
  return allocation && allocation->liesWithin(segment.address, segment.address + segment.used);
}

std::vector<format::GuardedRange> guardedRanges(const Layout& layout, const Placement& placement,
                                                std::span<const Address> unbounded) {
  std::vector<format::GuardedRange> ranges;
  for (const Address pointer : unbounded) {
    const std::uint32_t index = layout.find(pointer);
    if (index == format::none || isWholeAllocation(layout.segments()[index])) continue;
    ranges.push_back({placement.addressOf(index), placement.addressOf(index) + layout.segments()[index].used});
  }
  std::ranges::sort(ranges, {}, &format::GuardedRange::start);
  ranges.erase(std::ranges::unique(ranges, {}, &format::GuardedRange::start).begin(), ranges.end());
  return ranges;
}

}  // namespace rhizome::runtime
