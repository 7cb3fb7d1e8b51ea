// Scans, by reduce-then-scan. Steps go up the tree ("tree.hpp") to find each piece's total, and then down again to
// replace each total with its *seed*: the combination of all that comes before the piece.
#pragma once

#include "rhizome/detail/algorithm/tree.hpp"

namespace rhizome::detail {

enum class Scanning : std::uint8_t { Inclusive, Exclusive };

/// Calls `sink(index, prefix)` for each value of a run, but not with the empty prefix of an exclusive scan without a
/// seed. `sink` may overwrite that value. `see` gets each value too.
template <Scanning scanning, class T, class Source, class Index, class Op, class Sink, class See>
void scanRun(Source& source, Index first, unsigned count, std::optional<T> seed, Op& op, Sink& sink, See see) {
  // The first turn is apart, so that the loop need not ask whether there is a prefix.
  auto firstValue = static_cast<T>(source(first));
  if (scanning == Scanning::Exclusive && seed) sink(first, std::as_const(*seed));
  see(firstValue);
  detail::extend(seed, std::move(firstValue), op);
  T prefix = std::move(*seed);
  if (scanning == Scanning::Inclusive) sink(first, std::as_const(prefix));
  forEachInRun<T>(1, count, [&](unsigned index) {
    auto value = static_cast<T>(source(first + index));
    if (scanning == Scanning::Exclusive) sink(first + index, std::as_const(prefix));
    see(value);
    detail::accumulate(prefix, std::move(value), op);
    if (scanning == Scanning::Inclusive) sink(first + index, std::as_const(prefix));
  });
}

/// The same for a node of any depth. With `needsTotal` it returns what `foldNode` would.
template <Scanning scanning, unsigned depth, bool needsTotal = false, class T, class Source, class Index, class Op,
          class Sink>
std::optional<T> scanNode(Source& source, Index first, unsigned count, std::optional<T> seed, Op& op, Sink& sink) {
  std::optional<T> total;
  const auto addToTotal = [&](const T& value) {
    if constexpr (needsTotal) detail::extend(total, value, op);
  };
  if constexpr (depth == 1) {
    scanRun<scanning>(source, first, count, std::move(seed), op, sink, addToTotal);
  } else {
    constexpr unsigned childLength = nodeLength<depth - 1>;
    unsigned start = 0;
    do {
      const T child = *scanNode<scanning, depth - 1, true>(source, first + start, std::min(count - start, childLength),
                                                           seed, op, sink);
      addToTotal(child);
      detail::extend(seed, child, op);
    } while ((start += childLength) < count);
  }
  return total;
}

/// Scans the elements of a tile in place, after `TileTree::fold`.
template <class T, class Op>
void scanTile(const TileTree<T>& tile, unsigned count, Scanning scanning, const std::optional<T>& seed, Op& op) {
  const unsigned item = itemInTile();
  const auto scanRuns = [&]<Scanning kind>(const auto& values, unsigned length, const auto& seeds) {
    const auto sink = [&](unsigned index, const T& prefix) { values.put(index, prefix); };
    if (const unsigned first = item * runLength; first < length)
      scanNode<kind, 1>(values, first, std::min(length - first, runLength),
                        item == 0 ? seed : std::optional<T>(seeds(item)), op, sink);
  };
  constexpr Scanning exclusive = Scanning::Exclusive;
  scanRuns.template operator()<exclusive>(tile.blocks, partsIn(count, runLength * runLength), tile.blocks);
  barrier();
  scanRuns.template operator()<exclusive>(tile.runs, partsIn(count, runLength), tile.blocks);
  barrier();
  if (scanning == exclusive)
    scanRuns.template operator()<exclusive>(tile.elements, count, tile.runs);
  else
    scanRuns.template operator()<Scanning::Inclusive>(tile.elements, count, tile.runs);
  barrier();
}

/// A sink that is told the total of all values, without the initial one, before it gets any prefix.
template <class Sink, class T>
concept TakesTotal = requires(Sink& sink, T total) { sink.begin(std::move(total)); };

template <Form form, Scanning scanning, class T, class Source, class Op, class Sink>
class Scan {
  enum class Kind : std::uint8_t { Up, Down };

 public:
  /// An exclusive scan has an `init`.
  Scan(Plan& plan, std::size_t length, Source source, std::optional<T> init, Op op, Sink sink)
      : source_(std::move(source)),
        init_(std::move(init)),
        op_(std::move(op)),
        sink_(std::move(sink)),
        levels_(plan, length, serialDepth<T>),
        top_(levels_.top()),
        totals_(plan, levels_.startOf(top_ + 1)) {
    for (unsigned level = 0; level < top_ + TakesTotal<Sink, T>; ++level)
      plan.add(Kind::Up, level, levels_.lengthOf(level + 1));
    for (unsigned level = top_ + 1; level-- > 0;) plan.add(Kind::Down, level, levels_.lengthOf(level + 1));
  }

  void operator()() {
    const auto [kind, level] = Step<Kind>::current();
    if (kind != Kind::Up && kind != Kind::Down) return;
    const Levels::Piece piece = levels_.piece(level, currentPiece<form>());
    if constexpr (form == Form::Tiled)
      runTiled(kind, level, piece);
    else if (piece.count != 0)
      runSerial(kind, level, piece);
  }

 private:
  void runSerial(Kind kind, unsigned level, Levels::Piece piece) {
    constexpr unsigned depth = serialDepth<T>;
    const std::size_t start = levels_.startOf(level);
    const auto read = [&](std::size_t index) -> const T& { return totals_(start + index); };
    const auto take = [&](std::size_t index) { return totals_.take(start + index); };
    const auto putSeed = [&](std::size_t index, const T& seed) {
      if (index != 0) totals_.put(start + index, seed);
    };
    if (kind == Kind::Up)
      storeTotal(level, level == 0 ? foldNode<T, depth>(source_, piece.first, piece.count, op_)
                                   : foldNode<T, depth>(read, piece.first, piece.count, op_));
    else if (level == 0)
      scanNode<scanning, depth>(source_, piece.first, piece.count, takeSeed(level), op_, sink_);
    else
      scanNode<Scanning::Exclusive, depth>(take, piece.first, piece.count, takeSeed(level), op_, putSeed);
  }

  void runTiled(Kind kind, unsigned level, Levels::Piece piece) {
    const TileTree<T> tile;
    const std::size_t start = levels_.startOf(level);
    const auto read = [&](std::size_t index) { return totals_(start + index); };
    const std::optional<T> seed = kind == Kind::Down ? takeSeed(level) : std::nullopt;
    level == 0 ? tile.load(source_, piece) : tile.load(read, piece);
    const unsigned blocks = tile.fold(piece.count, op_);
    if (kind == Kind::Up) {
      if (itemInTile() == 0) storeTotal(level, foldNode<T, 1>(tile.blocks, 0U, blocks, op_));
      return;
    }
    scanTile(tile, piece.count, level == 0 ? scanning : Scanning::Exclusive, seed, op_);
    if (level == 0)
      forEachStriped(piece.count, [&](unsigned index) { sink_(piece.first + index, T(tile.elements(index))); });
    else
      forEachStriped(piece.count,
                     [&](unsigned index) { totals_.put(start + piece.first + index, tile.elements(index)); });
  }

  void storeTotal(unsigned level, T total) {
    if constexpr (TakesTotal<Sink, T>)
      if (level == top_) return sink_.begin(std::move(total));
    totals_.put(levels_.startOf(level + 1) + currentPiece<form>(), std::move(total));
  }

  std::optional<T> takeSeed(unsigned level) const {
    if (currentPiece<form>() == 0) return init_;
    return std::optional<T>(std::in_place, totals_.take(levels_.startOf(level + 1) + currentPiece<form>()));
  }

  Source source_;
  std::optional<T> init_;
  Op op_;
  Sink sink_;
  Levels levels_;
  unsigned top_;
  WorkingArray<T> totals_;
};

}  // namespace rhizome::detail
