// Lines up the arrays behind two raw pointers, one in each of two graphs, so that they can be compared.
#pragma once

#include <set>

#include "runtime/compare/comparison.hpp"
#include "runtime/traverse/layout.hpp"

namespace rhizome::runtime {

struct ArrayPair {
  std::vector<std::pair<Region, Region>> common;  ///< The elements that both pointers reach by the same index.
  /// Both are 0 if either length is unknown, or if the difference says nothing, as after a string's terminator.
  std::uint64_t expectedCount = 0;
  std::uint64_t actualCount = 0;
};

class ArrayPairs {
 public:
  ArrayPairs(const Plans& plans, const Side& expected, const Side& actual)
      : plans_(plans), expected_(expected), actual_(actual) {}

  /// Finds the arrays of both graphs, once. Throws `GraphError` as `serialize` would.
  void findArrays();
  /// Gives each pair of arrays only once.
  [[nodiscard]] ArrayPair around(const Region& expected, const Region& actual);

 private:
  const Plans& plans_;
  const Side& expected_;
  const Side& actual_;
  std::optional<Layout> expectedLayout_;
  std::optional<Layout> actualLayout_;
  std::set<std::tuple<std::uint32_t, const Plan*, std::uint64_t>> paired_;  ///< With the distance between the two.
};

}  // namespace rhizome::runtime
