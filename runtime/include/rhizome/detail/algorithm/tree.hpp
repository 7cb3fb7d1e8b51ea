// Reductions and scans group their operands by one tree. Each run of 16 elements is combined from left to right, then
// each run of 16 of those totals, and so on. The tree depends on the length alone, so every form on every device rounds
// alike. A step covers one level of the tree, or two or three: a *piece* is 16, 256 or 4,096 elements.
#pragma once

#include <concepts>

#include "rhizome/detail/algorithm/tile.hpp"

namespace rhizome::detail {

/// Whether a tile of such values fits in shared memory.
template <class T>
concept TileValue = Plain<T> && sizeof(T) <= 8;

/// The levels of the tree that a serial piece may span. Objects keep to one, which makes less code.
template <class T>
inline constexpr unsigned serialDepth = Plain<T> ? 3 : 1;

template <unsigned depth>
inline constexpr unsigned nodeLength = 1U << 4 * depth;

/// `total = op(total, value)`, where both operands are a `T`.
template <class T, class Value, class Op>
void accumulate(T& total, Value&& value, Op& op) {
  if constexpr (!Plain<T> && std::same_as<std::remove_cvref_t<Value>, T> && std::invocable<Op&, T, Value>) {
    total = static_cast<T>(op(std::move(total), std::forward<Value>(value)));
  } else {
    auto right = static_cast<T>(std::forward<Value>(value));
    if constexpr (std::invocable<Op&, T, T>)
      total = static_cast<T>(op(std::move(total), std::move(right)));
    else
      total = static_cast<T>(op(total, right));
  }
}

/// The same, for a total that may not have begun.
template <class T, class Value, class Op>
void extend(std::optional<T>& total, Value&& value, Op& op) {
  if (total)
    detail::accumulate(*total, std::forward<Value>(value), op);
  else
    total.emplace(static_cast<T>(std::forward<Value>(value)));
}

/// Calls `visit` with the indices of a run from `first` up to `count`.
template <class T, class Visit>
void forEachInRun(unsigned first, unsigned count, Visit visit) {
  if (Plain<T> && count == runLength)  // It can be unrolled.
    for (unsigned index = first; index < runLength; ++index) visit(index);
  else
    for (unsigned index = first; index < count; ++index) visit(index);
}

/// The total of `count` values of `source`, from 1 to `nodeLength<depth>`.
template <class T, unsigned depth, class Source, class Index, class Op>
T foldNode(Source& source, Index first, unsigned count, Op& op) {
  if constexpr (depth == 1) {
    auto total = static_cast<T>(source(first));
    forEachInRun<T>(1, count, [&](unsigned index) { detail::accumulate(total, source(first + index), op); });
    return total;
  } else {
    constexpr unsigned childLength = nodeLength<depth - 1>;
    std::optional<T> total;
    for (unsigned start = 0;; start += childLength) {
      detail::extend(total, foldNode<T, depth - 1>(source, first + start, std::min(count - start, childLength), op),
                     op);
      if (start + childLength >= count) return std::move(*total);
    }
  }
}

/// The arrays of totals between the steps. Level 0 is the range itself, and each later one has a total for each piece
/// of the one before. They lie one after another in working memory.
class Levels {
 public:
  /// Elements of a level.
  struct Piece {
    std::size_t first;
    unsigned count;  ///< 0 for a surplus work-item.
  };

  /// A piece spans at most `mostDepth` levels of the tree, and one above level 0 spans `extraDepth` more.
  Levels(const Plan& plan, std::size_t length, unsigned mostDepth, unsigned extraDepth = 0)
      : length_(length), firstBits_(4 * mostDepth) {
    while (plan.form == Form::Serial && firstBits_ > 4 && length >> firstBits_ < plan.wantedItems) firstBits_ -= 4;
    upperBits_ = firstBits_ + 4 * extraDepth;
  }

  std::size_t lengthOf(unsigned level) const {
    const unsigned bits = level == 0 ? 0 : firstBits_ + upperBits_ * (level - 1);
    return bits < 64 ? ((length_ - 1) >> bits) + 1 : 1;
  }

  /// Where a level after the first starts in working memory.
  std::size_t startOf(unsigned level) const {
    std::size_t start = 0;
    for (unsigned earlier = 1; earlier < level; ++earlier) start += lengthOf(earlier);
    return start;
  }

  /// The first level that is one piece.
  unsigned top() const {
    unsigned level = 0;
    while (lengthOf(level + 1) > 1) ++level;
    return level;
  }

  Piece piece(unsigned level, std::size_t index) const {
    const unsigned bits = level == 0 ? firstBits_ : upperBits_;
    const std::size_t first = index << bits;
    const std::size_t left = lengthOf(level) - std::min(first, lengthOf(level));
    return {first, static_cast<unsigned>(std::min(left, std::size_t{1} << bits))};
  }

 private:
  std::size_t length_;
  unsigned firstBits_;  ///< A piece of level 0 has two to the power of so many elements.
  unsigned upperBits_;
};

/// The three levels of the tree over one tile, in shared memory.
template <TileValue T>
struct TileTree {
  SharedArray<T, tileLength, TileTree> elements;
  SharedArray<T, tileItems, TileTree> runs;
  SharedArray<T, tileItems / runLength, TileTree> blocks;  ///< Each is the total of a run of `runs`.

  template <class Source>
  void load(Source& source, Levels::Piece piece) const {
    forEachStriped(piece.count,
                   [&](unsigned index) { elements.put(index, static_cast<T>(source(piece.first + index))); });
  }

  /// Fills in `runs` and `blocks` for `count` loaded elements, and returns how many blocks there are.
  template <class Op>
  unsigned fold(unsigned count, Op& op) const {
    barrier();
    foldRuns(elements, count, runs, op);
    foldRuns(runs, partsIn(count, runLength), blocks, op);
    return partsIn(count, runLength * runLength);
  }

 private:
  template <class From, class To, class Op>
  static void foldRuns(const From& from, unsigned count, const To& to, Op& op) {
    if (const unsigned first = itemInTile() * runLength; first < count)
      to.put(itemInTile(), foldNode<T, 1>(from, first, std::min(count - first, runLength), op));
    barrier();
  }
};

}  // namespace rhizome::detail
