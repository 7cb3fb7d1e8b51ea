// What the work-items of a group do together in the tiled form. A tile is read and written *striped*, with neighbouring
// items on neighbouring elements, which is what a GPU's memory serves best. In shared memory each item takes one run.
#pragma once

#include <bit>
#include <utility>

#include "rhizome/detail/algorithm/plan.hpp"
#include "rhizome/group.hpp"

namespace rhizome::detail {

inline unsigned itemInTile() { return static_cast<unsigned>(localId()); }

/// An array in a group's shared memory. Arrays with the same template arguments are the same array.
template <Plain T, unsigned length, class Name>
class SharedArray {
  // A gap after every 128 bytes puts the items' runs on different banks.
  static constexpr unsigned rowLength = std::bit_floor(128 / sizeof(T));
  static constexpr unsigned gapLength = (sizeof(T) + 3) / sizeof(T);

 public:
  T& operator()(unsigned index) const {
    struct alignas(T) Bytes {
      std::byte all[(length + length / rowLength * gapLength) * sizeof(T)];
    };
    RHIZOME_SHARED Bytes bytes;
    return reinterpret_cast<T*>(&bytes)[index + index / rowLength * gapLength];
  }

  void put(unsigned index, const T& value) const { std::construct_at(&(*this)(index), value); }
};

/// Calls `visit` with this item's striped share of the indices below `count`, which is at most `length`.
template <unsigned length = tileLength, class Visit>
void forEachStriped(unsigned count, Visit visit) {
  // With a fixed number of turns, a driver starts all the loads before it waits for one.
  if (count == length)
    for (unsigned first = 0; first < length; first += tileItems) visit(first + itemInTile());
  else
    for (unsigned index = itemInTile(); index < count; index += tileItems) visit(index);
}

template <class T>
struct GroupSum {
  T before;  ///< Of the items before this one.
  T total;
};

/// Faster than `groupScan`, with two barriers, since it knows the group's size.
template <class T>
GroupSum<T> sumInGroup(T value) {
  constexpr unsigned runCount = tileItems / runLength;
  const SharedArray<T, tileItems, GroupSum<T>> values;
  const SharedArray<T, runCount, GroupSum<T>> runTotals;
  const unsigned item = itemInTile();
  values(item) = value;
  barrier();
  if (item < runCount) {
    T sum = 0;
    for (unsigned index = 0; index < runLength; ++index) sum += std::exchange(values(item * runLength + index), sum);
    runTotals(item) = sum;
  }
  barrier();
  GroupSum<T> sum{values(item), 0};
  for (unsigned run = 0; run < runCount; ++run) {
    sum.total += runTotals(run);
    sum.before += run < item / runLength ? runTotals(run) : 0;
  }
  return sum;
}

}  // namespace rhizome::detail
