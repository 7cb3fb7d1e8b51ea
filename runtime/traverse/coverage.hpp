// Keeps a traversal linear when views overlap, as all the suffixes of one array do: each element is visited once.
#pragma once

#include <map>
#include <tuple>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

class Coverage {
 public:
  /// A short view costs less to visit again than to look up.
  static bool isWorthAdding(const Region& view) {
    return view.ownership == Ownership::View && view.count >= 16 && view.size() != 0;
  }

  /// The parts of `view` that no earlier one with the same `tag` has covered. Each overlaps its covered neighbours by
  /// one element, so that the whole view still ends up in one segment.
  std::vector<Region> add(const Region& view, std::uint64_t tag = 0) {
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

 private:
  /// For each type, place within a stride, and tag: the ends of the covered ranges, by their starts.
  std::map<std::tuple<const Plan*, std::uint64_t, std::uint64_t>, std::map<Address, Address>> covered_;
};

}  // namespace rhizome::runtime
