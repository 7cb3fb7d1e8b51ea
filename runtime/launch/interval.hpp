// Interval arithmetic on integers that wrap, for the operations of "format/bounds.hpp". A result holds every value
// that can occur. Where nothing narrower is sure, it is all the values of its width.
#pragma once

#include <algorithm>

#include "format/bounds.hpp"

namespace rhizome::runtime {

using Wide = __int128;

/// The whole numbers from `low` to `high`, each standing for its lowest `bits` bits.
struct Interval {
  Wide low = 0;
  Wide high = -1;
  unsigned bits = 64;

  static Interval everything(unsigned bits, bool isSigned = false) {
    const Wide low = isSigned ? -(Wide{1} << (bits - 1)) : 0;
    return {low, low + (Wide{1} << bits) - 1, bits};
  }

  bool isEmpty() const { return low > high; }
  Wide width() const { return high - low; }

  /// The same bit patterns as signed or unsigned numbers, or more if those are no interval.
  Interval readAs(bool isSigned) const {
    if (isEmpty()) return {0, -1, bits};
    const Interval all = everything(bits, isSigned);
    const Wide start = all.low + ((low - all.low) & all.width());
    return width() <= all.high - start ? Interval{start, start + width(), bits} : all;
  }

  /// The reading that loses nothing, if there is one.
  Interval tidied() const { return readAs(readAs(true).width() <= readAs(false).width()); }

  Interval within(Wide least, Wide most) const { return {std::max(low, least), std::min(high, most), bits}; }
};

Interval hull(const Interval& left, const Interval& right);

/// Applies a kind of bound that has two operands, neither of them empty.
Interval combine(const format::Bound& bound, const Interval& first, const Interval& second);

/// As `Bound::Kind::Induction` and `InStep`. `start` holds the counter's first value.
Interval induce(const Interval& guess, const Interval& start, const Interval& next, bool isSigned);
Interval inStep(const Interval& values, const Interval& counter, const Interval& start, const Interval& step);

}  // namespace rhizome::runtime
