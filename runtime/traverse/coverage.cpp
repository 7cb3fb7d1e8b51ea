#include "runtime/traverse/coverage.hpp"

#include <algorithm>

namespace rhizome::runtime {

std::vector<Region> Coverage::add(const Region& view, std::uint64_t tag) {
  const std::uint64_t stride = view.plan->size;
  std::map<Address, Address>& ranges = covered_[{view.plan, view.address % stride, tag}];
  std::vector<Region> parts;
  const auto addPart = [&](Address start, Address end) {
    Region& part = parts.emplace_back(view);
    part.address = start;
    part.count = (end - start) / stride;
  };

  auto next = ranges.upper_bound(view.address);
  if (next != ranges.begin() && std::prev(next)->second > view.address) --next;
  Address start = view.address;  // Of the union of the view and the ranges that it meets, like `end`.
  Address end = view.end();
  Address partStart = view.address;
  bool isCoveredToEnd = false;
  for (; next != ranges.end() && next->first < view.end(); next = ranges.erase(next)) {
    if (next->first > view.address) addPart(partStart, next->first + stride);
    partStart = next->second - stride;
    isCoveredToEnd = next->second >= view.end();
    start = std::min(start, next->first);
    end = std::max(end, next->second);
  }
  if (!isCoveredToEnd) addPart(partStart, view.end());
  ranges.emplace_hint(next, start, end);
  return parts;
}

}  // namespace rhizome::runtime
