// Sets of addresses, kept as the longest stretches that they contain.
#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "runtime/graph/memory.hpp"

namespace rhizome::mirror {

using graph::Address;

struct Interval {
  Address start = 0;
  Address end = 0;  ///< Exclusive.

  static Interval of(Address start, std::uint64_t size) { return {start, start + size}; }
  [[nodiscard]] std::uint64_t size() const { return end - start; }
  [[nodiscard]] bool contains(Interval other) const { return start <= other.start && other.end <= end; }
  [[nodiscard]] Interval within(Interval other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
  /// `distance` may wrap around.
  [[nodiscard]] Interval movedBy(std::uint64_t distance) const { return {start + distance, end + distance}; }
  bool operator==(const Interval&) const = default;
};

class Intervals {
 public:
  void add(Interval added);
  void add(const Intervals& others);
  void remove(Interval removed);
  /// Moves the addresses that lie in `from`.
  void move(Interval from, std::uint64_t distance);

  [[nodiscard]] bool empty() const { return ends_.empty(); }
  [[nodiscard]] bool contains(Interval part) const;
  [[nodiscard]] bool contains(Address address) const { return contains(Interval::of(address, 1)); }
  [[nodiscard]] bool meets(Interval part) const;
  [[nodiscard]] bool meets(const Intervals& others) const;

  /// The stretches of `bounds` that are in the set, and those that are not.
  [[nodiscard]] std::vector<Interval> inside(Interval bounds) const;
  [[nodiscard]] std::vector<Interval> gaps(Interval bounds) const;
  /// All of them. Those that are at most `bridged` bytes apart become one.
  [[nodiscard]] std::vector<Interval> list(std::uint64_t bridged = 0) const;

  /// Yields pairs of a start and an end.
  [[nodiscard]] auto begin() const { return ends_.begin(); }
  [[nodiscard]] auto end() const { return ends_.end(); }

 private:
  using Ends = std::map<Address, Address>;

  [[nodiscard]] Ends::const_iterator firstEndingAfter(Address address) const;

  Ends ends_;  ///< By their starts.
};

}  // namespace rhizome::mirror
