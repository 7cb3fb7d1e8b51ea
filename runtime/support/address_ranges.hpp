// Sets of addresses, kept as the longest ranges that they contain.
#pragma once

#include <boost/container/small_vector.hpp>
#include <optional>

#include "runtime/support/sorted_map.hpp"

namespace rhizome::runtime {

/// The same members of every element of an array.
struct StridedRanges {
  AddressRange array;
  std::uint64_t stride = 1;
  std::vector<AddressRange> members;  ///< As offsets in an element. `AddressRanges` needs them to rise.

  /// Calls `visit` with each member's part that lies within `bounds`, in order.
  template <class Visit>
  void forEachIn(AddressRange bounds, Visit&& visit) const {
    bounds = bounds.within(array);
    if (bounds.empty() || members.empty()) return;
    for (Address element = bounds.start - (bounds.start - array.start) % stride; element < bounds.end;
         element += stride)
      for (const AddressRange& member : members)
        if (const AddressRange part = member.movedBy(element).within(bounds); !part.empty()) visit(part);
  }
  bool operator==(const StridedRanges&) const = default;
};

class AddressRanges {
 public:
  using List = boost::container::small_vector<AddressRange, 2>;

  void add(AddressRange added);
  void add(const AddressRanges& others);
  void remove(AddressRange removed);
  /// Moves the addresses that lie in `from`.
  void move(AddressRange from, std::uint64_t distance);

  /// Replaces what the set has within the array. It takes constant space until a change breaks the pattern.
  void assign(const StridedRanges& pattern);
  /// Whether the set is still known to be just that within the array.
  [[nodiscard]] bool matches(const StridedRanges& pattern) const;

  [[nodiscard]] bool empty() const { return ends_.empty() && patterns_.empty(); }
  [[nodiscard]] bool contains(AddressRange part) const;
  [[nodiscard]] bool contains(Address address) const { return contains(AddressRange::of(address, 1)); }
  [[nodiscard]] bool meets(AddressRange part) const;
  [[nodiscard]] bool meets(const AddressRanges& others) const;

  /// These two see only what was not assigned as a pattern.
  [[nodiscard]] std::optional<AddressRange> rangeAt(Address address) const;
  /// The start of the first range of at least `size` bytes, among the first `most`.
  [[nodiscard]] std::optional<Address> firstFit(std::uint64_t size, std::size_t most) const;

  /// The parts of `bounds` that are in the set, and those that are not.
  [[nodiscard]] List inside(AddressRange bounds) const;
  [[nodiscard]] List gaps(AddressRange bounds) const;
  /// All of them. Those that are at most `gap` bytes apart become one.
  [[nodiscard]] std::vector<AddressRange> list(std::uint64_t gap = 0) const;

 private:
  [[nodiscard]] SortedMap<Address>::Iterator firstEndingAfter(Address address) const;
  /// The most whole elements of any pattern that fit in its overlap with `part`; -1 if it overlaps none.
  [[nodiscard]] std::int64_t patternElementsIn(AddressRange part) const;
  /// Before a change to `part`: drops the patterns that it covers, and spells out those that it overlaps.
  void expandPatterns(AddressRange part);

  SortedMap<Address> ends_;              ///< By their starts.
  std::vector<StridedRanges> patterns_;  ///< None is empty or full, or overlaps an entry of `ends_`.
};

}  // namespace rhizome::runtime
