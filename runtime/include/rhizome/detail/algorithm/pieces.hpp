// Selection and radix sort count in a few long pieces, add the counts up, and then move each piece's elements to their
// places. No piece waits for another within a step, which OpenCL would not allow.
#pragma once

#include "rhizome/detail/algorithm/tile.hpp"

namespace rhizome::detail {

/// A range, cut into no more pieces than one work-group can add up.
template <Form form>
class Pieces {
 public:
  /// The length of a piece is a multiple of `serialUnit`, or of a tile.
  Pieces(const Plan& plan, std::size_t length, std::size_t serialUnit) : length_(length) {
    const std::size_t unit = form == Form::Tiled ? tileLength : serialUnit;
    const std::size_t most = form == Form::Tiled ? tileLength : std::min<std::size_t>(plan.wantedItems, tileLength);
    pieceLength_ = partsIn(partsIn(length, most), unit) * unit;
    count_ = static_cast<unsigned>(partsIn(length, pieceLength_));
  }

  std::size_t length() const { return length_; }
  unsigned count() const { return count_; }

  /// Calls `visit(first, count)` for each part of the current piece. Only the range's last part may be short.
  template <unsigned partLength, class Visit>
  void forEachPart(Visit visit) const {
    const std::size_t start = currentPiece<form>() * pieceLength_;
    const std::size_t end = std::min(start + pieceLength_, length_);
    for (std::size_t first = start; first < end; first += partLength)
      visit(first, static_cast<unsigned>(std::min<std::size_t>(end - first, partLength)));
  }

  /// Calls `visit(index)` for this work-item's share of the current piece.
  template <class Visit>
  void forEach(Visit visit) const {
    forEachPart<tileLength>([&](std::size_t first, unsigned count) {
      if constexpr (form == Form::Tiled)
        forEachStriped(count, [&](unsigned index) { visit(first + index); });
      else
        for (std::size_t index = first; index < first + count; ++index) visit(index);
    });
  }

  /// Replaces each piece's entry in one row of `counts` with the sum of those before it, and returns the row's total.
  std::size_t sumRow(const WorkingArray<std::size_t>& counts, std::size_t row) const {
    const unsigned first = form == Form::Tiled ? itemInTile() * runLength : 0;
    const unsigned end = form == Form::Tiled ? std::min(first + runLength, count_) : count_;
    GroupSum<std::size_t> sum{0, 0};
    for (unsigned piece = first; piece < end; ++piece) sum.total += counts(row * count_ + piece);
    if constexpr (form == Form::Tiled) sum = sumInGroup(sum.total);
    for (unsigned piece = first; piece < end; ++piece)
      sum.before += std::exchange(counts(row * count_ + piece), sum.before);
    return sum.total;
  }

 private:
  std::size_t length_;
  std::size_t pieceLength_;
  unsigned count_;
};

/// Whether the calling work-item is the one that writes its piece's result.
template <Form form>
bool isFirstOfPiece() {
  return form == Form::Serial || itemInTile() == 0;
}

}  // namespace rhizome::detail
