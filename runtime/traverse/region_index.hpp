// Finds regions by address while a walk is still adding to them.
#pragma once

#include <boost/range/adaptor/map.hpp>
#include <map>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

/// Keeps only the outermost: a region that lies inside another is dropped.
class RegionIndex {
 public:
  void add(const Region& region) {
    auto next = regions_.upper_bound(region.address);
    if (next != regions_.begin() && std::prev(next)->second.limit() >= region.limit()) return;
    while (next != regions_.end() && next->second.limit() <= region.limit()) next = regions_.erase(next);
    regions_.insert_or_assign(next, region.address, region);
  }

  /// Null if there is none. It lives until the next `add`.
  [[nodiscard]] const Region* holding(Address address) const {
    const auto next = regions_.upper_bound(address);
    return next != regions_.begin() && address < std::prev(next)->second.limit() ? &std::prev(next)->second : nullptr;
  }

  /// Those that have a byte from `start` up to `end`.
  [[nodiscard]] auto overlapping(Address start, Address end) const {
    const Region* const first = holding(start);
    return boost::make_iterator_range(regions_.lower_bound(first ? first->address : start), regions_.lower_bound(end)) |
           boost::adaptors::map_values;
  }

 private:
  std::map<Address, Region> regions_;
};

}  // namespace rhizome::runtime
