// Reduction: one step for each level of totals ("tree.hpp"), until one value is left.
#pragma once

#include <span>
#include <vector>

#include "rhizome/detail/algorithm/target.hpp"
#include "rhizome/detail/algorithm/tree.hpp"

namespace rhizome::detail {

/// Whether a reduction's result starts as the leftmost operand, or is only overwritten.
enum class Initial : std::uint8_t { Operand, Replaced };

template <Initial initial, class T, class Op>
T finishReduction(T start, T&& total, Op& op) {
  if constexpr (initial == Initial::Replaced)
    start = std::forward<T>(total);
  else
    detail::accumulate(start, std::forward<T>(total), op);
  return start;
}

template <Form form, Initial initial, class T, class Source, class Op>
class Reduce {
  enum class Kind : std::uint8_t { Fold };

 public:
  /// A split launch cannot have steps. It runs only the first, and passes `parts` to take that one's totals.
  Reduce(Plan& plan, const Levels& levels, Source source, Op op, T& result, std::span<std::optional<T>> parts = {})
      : source_(std::move(source)),
        op_(std::move(op)),
        result_(plan, result),
        parts_(parts),
        levels_(levels),
        top_(levels.top()),
        totals_(plan, levels.startOf(top_ + 1)) {
    for (unsigned level = 0; level <= top_; ++level) plan.add(Kind::Fold, level, levels.lengthOf(level + 1));
  }

  void operator()() {
    const auto [kind, level] = Step<Kind>::current();
    if (kind != Kind::Fold) return;
    const Levels::Piece piece = levels_.piece(level, currentPiece<form>());
    const auto below = [this, start = levels_.startOf(level)](std::size_t index) {
      return totals_.take(start + index);
    };
    if constexpr (form == Form::Tiled) {
      const TileTree<T> tile;
      // Upper levels are short, and a further step would cost more than reading them a run at a time.
      const auto runBelow = [&](std::size_t run) {
        const auto start = static_cast<unsigned>(run) * runLength;
        return foldNode<T, 1>(below, piece.first + start, std::min(piece.count - start, runLength), op_);
      };
      const unsigned count = level == 0 ? piece.count : partsIn(piece.count, runLength);
      level == 0 ? tile.load(source_, piece) : tile.load(runBelow, {0, count});
      const unsigned blocks = tile.fold(count, op_);
      if (itemInTile() == 0) store(level, foldNode<T, 1>(tile.blocks, 0U, blocks, op_));
    } else if (piece.count != 0) {
      store(level, level == 0 ? foldNode<T, serialDepth<T>>(source_, piece.first, piece.count, op_)
                              : foldNode<T, serialDepth<T>>(below, piece.first, piece.count, op_));
    }
  }

 private:
  void store(unsigned level, T total) {
    if constexpr (form == Form::Serial)
      if (!parts_.empty()) return static_cast<void>(parts_.begin()[globalId()].emplace(std::move(total)));
    if (level == top_)
      *result_ = finishReduction<initial>(result_.takeInitial(), std::move(total), op_);
    else
      totals_.put(levels_.startOf(level + 1) + currentPiece<form>(), std::move(total));
  }

  Source source_;
  Op op_;
  Returned<T> result_;
  std::span<std::optional<T>> parts_;
  Levels levels_;
  unsigned top_;
  WorkingArray<T> totals_;
};

/// The devices reduce the pieces, and the host, which merges their results anyway, completes the tree.
template <Initial initial, class T, class Source, class Op>
void reduceSplit(const AnyTarget& on, Source source, std::size_t length, Op op, T& result) {
  Plan plan(on.info(), false);
  const Levels levels(plan, std::max<std::size_t>(length, 1), serialDepth<T>);
  std::vector<std::optional<T>> parts(length == 0 ? 0 : levels.lengthOf(1));
  on.run(Reduce<Form::Serial, initial, T, Source, Op>(plan, levels, std::move(source), op, result, parts),
         parts.size());
  on.share(result, [&] {
    const auto take = [&](std::size_t index) { return std::move(*parts[index]); };
    for (std::size_t count = parts.size(); count > 1; count = partsIn(count, runLength))
      for (std::size_t first = 0; first < count; first += runLength)
        parts[first / runLength].emplace(
            foldNode<T, 1>(take, first, std::min<std::size_t>(count - first, runLength), op));
    if (!parts.empty()) result = finishReduction<initial>(std::move(result), take(0), op);
  });
}

/// Combines `result` and the first `length` values of `source`, which convert to `T`.
template <Initial initial = Initial::Operand, class T, class Source, class Op>
T reduceValues(const AnyTarget& on, Source source, std::size_t length, T result, Op op) {
  if (on.isSplit()) {
    reduceSplit<initial>(on, std::move(source), length, std::move(op), result);
  } else if (length != 0) {
    on.runSteps<TileValue<T>>(
        [&](auto form, Plan& plan) {
          return Reduce<form, initial, T, Source, Op>(plan,
                                                      Levels(plan, length, serialDepth<T>, form == Form::Tiled ? 1 : 0),
                                                      std::move(source), std::move(op), result);
        },
        result);
  }
  return result;
}

/// Makes a `T` of values that only `op` can convert, which the standard allows. It takes them in pairs, and the first
/// one or two with `init`.
template <class T, class Source, class Op>
struct InPairs {
  Source source;
  Op op;
  T init;
  bool isOdd;

  T operator()(std::size_t index) {
    if (index != 0) return op(source(2 * index - isOdd), source(2 * index - isOdd + 1));
    T first = op(init, source(0));
    if (isOdd) return first;
    return op(first, source(1));
  }
};

}  // namespace rhizome::detail
