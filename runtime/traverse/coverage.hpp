// Keeps a walk linear when views overlap, as all the suffixes of one array do: each element is visited once.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "runtime/types/region.hpp"

namespace rhizome::runtime {

class Coverage {
 public:
  /// A shorter view costs less to visit again than to look up.
  static constexpr std::uint64_t fewestElements = 16;

  /// The parts of `view` that no earlier one with the same `tag` has covered. Each takes in one element of what it
  /// borders on, so that overlap still keeps the view in one piece.
  std::vector<Region> add(const Region& view, std::uint64_t tag = 0);

 private:
  /// For each type, place within a stride, and tag: the ends of the covered ranges, by their starts.
  std::map<std::tuple<const Plan*, std::uint64_t, std::uint64_t>, std::map<Address, Address>> covered_;
};

}  // namespace rhizome::runtime
