// Merging in parallel. A binary search finds how many of the first outputs come from each of two sorted runs, so each
// work-item can merge its own part. Of two equal elements, the left run's goes first.
#pragma once

#include <algorithm>

namespace rhizome::detail {

/// Raises a `KernelFault`, on a device or the host.
[[noreturn]] void rejectOrder();

/// How many of the first `outputs` come from the left run. `isRightFirst(left, right)` takes an index into each run.
template <class Index, class IsRightFirst>
Index mergePath(Index outputs, Index leftLength, Index rightLength, IsRightFirst isRightFirst) {
  Index low = outputs - std::min(outputs, rightLength);
  for (Index high = std::min(outputs, leftLength); low < high;) {
    const Index middle = low + (high - low) / 2;
    if (isRightFirst(middle, outputs - 1 - middle))
      high = middle;
    else
      low = middle + 1;
  }
  return low;
}

/// With a faulty comparison, the searches at the two ends of a part may disagree, which would lose elements.
template <class Index>
void checkMergePath(Index leftAtStart, Index leftAtEnd, Index outputs) {
  if (leftAtEnd - leftAtStart > outputs) rejectOrder();
}

/// Two sorted runs, side by side in one array.
template <class Index>
struct RunPair {
  Index first;
  Index middle;
  Index end;

  /// The pair that holds `index`, where runs have a `width` that is a power of two.
  static RunPair around(Index index, Index width, Index length) {
    const Index first = index & ~(2 * width - 1);
    return {first, std::min(first + width, length), std::min(first + 2 * width, length)};
  }

  /// How far the left run has been read when the output is at `place`.
  template <class Items, class Less>
  Index leftAt(Index place, const Items& items, Less& less) const {
    return first + mergePath<Index>(place - first, middle - first, end - middle, [&](Index left, Index right) {
             return less(items(middle + right), items(first + left));
           });
  }
  Index rightAt(Index place, Index left) const { return middle + place - left; }

  /// Calls `put(place, item)` from `place` up to `endPlace`, given `leftAt` for both.
  template <class Items, class Less, class Put>
  void merge(Index place, Index endPlace, Index left, Index leftEnd, const Items& items, Less& less, Put put) const {
    checkMergePath<Index>(left, leftEnd, endPlace - place);
    Index right = rightAt(place, left);
    const Index rightEnd = rightAt(endPlace, leftEnd);
    // One load for each output, and no branch. A head past the end of its part is loaded, but never compared.
    auto leftHead = items(std::min<Index>(left, end - 1));
    auto rightHead = items(std::min<Index>(right, end - 1));
    for (; place < endPlace; ++place) {
      const bool isRight = right < rightEnd && (left >= leftEnd || less(rightHead, leftHead));
      put(place, isRight ? rightHead : leftHead);
      right += isRight;
      left += !isRight;
      const auto next = items(std::min<Index>(isRight ? right : left, end - 1));
      rightHead = isRight ? next : rightHead;
      leftHead = isRight ? leftHead : next;
    }
  }
};

}  // namespace rhizome::detail
