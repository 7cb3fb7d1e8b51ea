// A stable radix sort, one byte in each pass, from the least significant. A pass counts each piece's digits, adds the
// counts up, and scatters.
#pragma once

#include <array>
#include <concepts>
#include <limits>

#include "rhizome/detail/algorithm/column.hpp"
#include "rhizome/detail/algorithm/pieces.hpp"

namespace rhizome::detail {

template <class Key>
concept RadixKey = (std::integral<Key> && sizeof(Key) <= 8) || std::same_as<Key, float> || std::same_as<Key, double>;

/// An unsigned number that orders as `key` does.
template <RadixKey Key, class Bits = std::conditional_t<sizeof(Key) == 8, std::uint64_t, std::uint32_t>>
Bits orderedBits(Key key) {
  constexpr Bits sign = Bits{1} << (8 * sizeof(Key) - 1);
  if constexpr (std::floating_point<Key>) {
    const auto bits = std::bit_cast<Bits>(key);
    return bits > sign ? ~bits : bits | sign;  // The two zeros are equal.
  } else {
    return static_cast<Bits>(key) + (std::is_signed_v<Key> ? sign : 0);
  }
}

/// A tile's digits, each with its index, which a work-group sorts in shared memory.
class DigitTile {
 public:
  void put(unsigned index, unsigned digit) const { words_(index) = digit << indexBits | index; }
  unsigned digitAt(unsigned place) const { return words_(place) >> indexBits; }
  unsigned indexAt(unsigned place) const { return words_(place) & (tileLength - 1); }

  /// Sorts the first `count` by digit, stably.
  void sort(unsigned count) const {
    for (unsigned index = count + itemInTile(); index < tileLength; index += tileItems) put(index, 0xFF);
    barrier();
    for (unsigned shift = indexBits; shift < indexBits + 8; shift += 4) sortByHalf(shift);
  }

  /// After `sort`: how many of the first `count` have a smaller digit.
  unsigned startOf(unsigned digit, unsigned count) const {
    unsigned place = 0;
    for (unsigned step = tileLength / 2; step > 0; step /= 2) place += digitAt(place + step - 1) < digit ? step : 0;
    return std::min(place + (digitAt(place) < digit), count);
  }

 private:
  static constexpr unsigned indexBits = std::countr_zero(tileLength);

  /// Each item counts the 16 values of four bits in its own run. A word holds two counters, so they fill 8 rows with a
  /// column for each item. A ninth row, which stays 0, keeps the items that add them up on different banks.
  void sortByHalf(unsigned shift) const {
    constexpr unsigned rows = 9;
    RHIZOME_SHARED unsigned counterArray[rows * tileItems];
    unsigned* const counters = counterArray;
    const unsigned item = itemInTile();
    const auto counterOf = [&](unsigned word) -> unsigned& { return counters[(word >> shift & 7) * tileItems + item]; };
    const auto halfOf = [&](unsigned word) { return (word >> shift & 8) * 2; };

    for (unsigned row = 0; row < rows; ++row) counters[row * tileItems + item] = 0;
    unsigned words[runLength];
    unsigned ranks[runLength];
#pragma GCC unroll 16
    for (unsigned index = 0; index < runLength; ++index) {
      words[index] = words_(item * runLength + index);
      ranks[index] = counterOf(words[index]);
      counterOf(words[index]) += 1U << halfOf(words[index]);
    }
    barrier();

    unsigned own = 0;
    for (unsigned index = 0; index < rows; ++index) own += counters[item * rows + index];
    const GroupSum<unsigned> sum = sumInGroup(own);
    unsigned before = sum.before + (sum.total << 16);  // The upper counters follow all the lower ones.
    for (unsigned index = 0; index < rows; ++index) before += std::exchange(counters[item * rows + index], before);
    barrier();

#pragma GCC unroll 16
    for (unsigned index = 0; index < runLength; ++index)
      words_((ranks[index] + counterOf(words[index])) >> halfOf(words[index]) & 0xFFFF) = words[index];
    barrier();
  }

  SharedArray<unsigned, tileLength, DigitTile> words_;
};

template <Form form, class Keys, class Values>
class RadixSort {
  enum class Kind : std::uint8_t { Count, Sum, Scatter };
  static constexpr unsigned digitCount = 256;
  static_assert(digitCount == tileItems, "each item of a group looks after one digit");

 public:
  RadixSort(Plan& plan, Keys keys, Values values, std::size_t length, bool isDescending)
      : keys_(plan, std::move(keys), length),
        values_(plan, std::move(values), length),
        flip_(isDescending ? digitCount - 1 : 0),
        pieces_(plan, length, tileLength),
        counts_(plan, digitCount * pieces_.count()),
        totals_(plan, digitCount) {
    // An even number of passes leaves the elements in their range.
    for (unsigned pass = 0; pass < std::max<unsigned>(sizeof(typename Column<Keys>::Element), 2); ++pass) {
      plan.add(Kind::Count, pass, pieces_.count());
      plan.add(Kind::Sum, pass, digitCount);
      plan.add(Kind::Scatter, pass, pieces_.count());
    }
  }

  void operator()() {
    const auto [kind, pass] = Step<Kind>::current();
    const std::size_t piece = currentPiece<form>();
    if (piece >= (kind == Kind::Sum ? digitCount : pieces_.count())) return;
    if (kind == Kind::Count) {
      countPiece(pass);
    } else if (kind == Kind::Sum) {
      const std::size_t total = pieces_.sumRow(counts_, piece);
      if (isFirstOfPiece<form>()) totals_.put(piece, total);
    } else if (kind == Kind::Scatter) {
      scatterPiece(pass);
    }
  }

 private:
  /// Calls `use(digitOf, move)` with functions for where the elements are in this pass.
  template <class Use>
  void inPass(unsigned pass, Use use) {
    const auto call = [&]<Direction direction> {
      use(
          [&](std::size_t index) {
            const auto bits = orderedBits(keys_.template source<direction>(index));
            return (static_cast<unsigned>(bits >> 8 * pass) ^ flip_) % digitCount;
          },
          [&](std::size_t from, std::size_t to) {
            keys_.template move<direction>(from, to);
            values_.template move<direction>(from, to);
          });
    };
    pass % 2 == 0 ? call.template operator()<Direction::ToSpare>() : call.template operator()<Direction::Back>();
  }

  std::size_t& countOf(unsigned digit) const { return counts_(digit * pieces_.count() + currentPiece<form>()); }

  void countPiece(unsigned pass)
    requires(form == Form::Serial)
  {
    std::size_t counts[digitCount] = {};
    inPass(pass, [&](auto digitOf, auto) { pieces_.forEach([&](std::size_t index) { ++counts[digitOf(index)]; }); });
    for (unsigned digit = 0; digit < digitCount; ++digit) countOf(digit) = counts[digit];
  }

  void countPiece(unsigned pass)
    requires(form == Form::Tiled)
  {
    const SharedArray<unsigned, digitCount, Kind> counts;
    counts(itemInTile()) = 0;
    barrier();
    inPass(pass, [&](auto digitOf, auto) {
      pieces_.forEach([&](std::size_t index) { __atomic_fetch_add(&counts(digitOf(index)), 1, __ATOMIC_RELAXED); });
    });
    barrier();
    countOf(itemInTile()) = counts(itemInTile());
  }

  void scatterPiece(unsigned pass)
    requires(form == Form::Serial)
  {
    std::size_t next[digitCount];
    std::size_t smaller = 0;
    for (unsigned digit = 0; digit < digitCount; smaller += totals_(digit++)) next[digit] = smaller + countOf(digit);
    inPass(pass, [&](auto digitOf, auto move) {
      pieces_.forEach([&](std::size_t index) { move(index, next[digitOf(index)]++); });
    });
  }

  /// Each tile is sorted first, so that neighbouring items write to neighbouring places.
  void scatterPiece(unsigned pass)
    requires(form == Form::Tiled)
  {
    const DigitTile tile;
    const SharedArray<std::size_t, digitCount, Kind> distances;  // From a place in the sorted tile to one in the range.
    const unsigned digit = itemInTile();
    std::size_t next = sumInGroup(totals_(digit)).before + countOf(digit);
    pieces_.template forEachPart<tileLength>([&](std::size_t first, unsigned count) {
      inPass(pass, [&](auto digitOf, auto) {
        forEachStriped(count, [&](unsigned index) { tile.put(index, digitOf(first + index)); });
      });
      tile.sort(count);
      distances(digit) = next - tile.startOf(digit, count);
      next = distances(digit) + tile.startOf(digit + 1, count);
      barrier();
      inPass(pass, [&](auto, auto move) {
        forEachStriped(
            count, [&](unsigned place) { move(first + tile.indexAt(place), distances(tile.digitAt(place)) + place); });
      });
      barrier();
    });
  }

  Column<Keys> keys_;
  Column<Values> values_;
  unsigned flip_;
  Pieces<form> pieces_;
  WorkingArray<std::size_t> counts_;  ///< A row for each digit.
  WorkingArray<std::size_t> totals_;
};

}  // namespace rhizome::detail
