// Selection: test each element once, count those that pass in each piece, add the counts up, and scatter. To work in
// place it scatters into working memory, and then moves the elements back.
#pragma once

#include "rhizome/detail/algorithm/pieces.hpp"
#include "rhizome/detail/algorithm/views.hpp"

namespace rhizome::detail {

/// Copies the elements that pass to `out`, unless they are more than `room`.
template <class Out>
struct CopyPassed {
  static constexpr bool isInPlace = false;
  static constexpr bool keepsOthers = false;

  Out out;
  std::size_t room;

  template <class Element>
  void put(std::size_t index, Element&& element) {
    out(index) = std::forward<Element>(element);
  }
};

/// Moves the elements that pass to the front of their range and, with `others`, the rest behind them.
template <class T, bool others>
struct MovePassed {
  static constexpr bool isInPlace = true;
  static constexpr bool keepsOthers = others;

  WorkingArray<T> spare;
  std::size_t room;

  void put(std::size_t index, T& element) { spare.put(index, std::move(element)); }
};

/// `test(elements, index)` says whether an element passes.
template <Form form, class View, class Test, class Sink>
class Select {
  enum class Kind : std::uint8_t { Count, Sum, Scatter, MoveBack };

 public:
  Select(Plan& plan, View elements, std::size_t length, Test test, Sink sink, std::size_t& passed)
      : elements_(std::move(elements)),
        test_(std::move(test)),
        sink_(std::move(sink)),
        passed_(plan, passed),
        pieces_(plan, length, runLength),
        masks_(plan, partsIn(length, runLength)),
        counts_(plan, pieces_.count()) {
    plan.add(Kind::Count, 0, pieces_.count());
    plan.add(Kind::Sum, 0, 1);
    plan.add(Kind::Scatter, 0, pieces_.count());
    if (Sink::isInPlace) plan.add(Kind::MoveBack, 0, pieces_.count());
  }

  void operator()() {
    const Kind kind = Step<Kind>::current().kind;
    if (currentPiece<form>() >= (kind == Kind::Sum ? 1 : pieces_.count())) return;
    if (kind == Kind::Count) {
      const std::size_t count = countPiece();
      if (isFirstOfPiece<form>()) counts_.put(currentPiece<form>(), count);
    } else if (kind == Kind::Sum) {
      const std::size_t total = pieces_.sumRow(counts_, 0);
      if (isFirstOfPiece<form>()) *passed_ = total;
    } else if (kind == Kind::Scatter) {
      if (const std::size_t total = *passed_; total <= sink_.room) scatterPiece(total);
    } else if (kind == Kind::MoveBack) {
      moveBack();
    }
  }

 private:
  static unsigned firstBits(unsigned count) { return (1U << count) - 1; }

  std::size_t countPiece()
    requires(form == Form::Serial)
  {
    std::size_t passed = 0;
    pieces_.template forEachPart<runLength>([&](std::size_t first, unsigned count) {
      unsigned mask = 0;
      for (unsigned index = 0; index < count; ++index) mask |= unsigned{test_(elements_, first + index)} << index;
      masks_.put(first / runLength, static_cast<std::uint16_t>(mask));
      passed += std::popcount(mask);
    });
    return passed;
  }

  std::size_t countPiece()
    requires(form == Form::Tiled)
  {
    const SharedArray<std::uint8_t, tileLength, Kind> flags;
    const unsigned run = itemInTile() * runLength;
    std::size_t passed = 0;
    pieces_.template forEachPart<tileLength>([&](std::size_t first, unsigned count) {
      forEachStriped(count, [&](unsigned index) { flags(index) = test_(elements_, first + index); });
      barrier();
      if (run < count) {
        unsigned mask = 0;
        for (unsigned index = 0; index < runLength; ++index) mask |= unsigned{flags(run + index)} << index;
        mask &= firstBits(std::min(count - run, runLength));
        masks_.put((first + run) / runLength, static_cast<std::uint16_t>(mask));
        passed += std::popcount(mask);
      }
      barrier();
    });
    return sumInGroup(passed).total;
  }

  void scatterPiece(std::size_t total)
    requires(form == Form::Serial)
  {
    std::size_t next = counts_(globalId());
    pieces_.template forEachPart<runLength>([&](std::size_t first, unsigned count) {
      const auto scatter = [&](unsigned mask, std::size_t to) {
        for (; mask != 0; mask &= mask - 1) sink_.put(to++, elements_(first + std::countr_zero(mask)));
        return to;
      };
      const unsigned mask = masks_(first / runLength);
      if constexpr (Sink::keepsOthers) scatter(~mask & firstBits(count), total + first - next);
      next = scatter(mask, next);
    });
  }

  void scatterPiece(std::size_t total)
    requires(form == Form::Tiled)
  {
    const SharedArray<unsigned, tileItems, Kind> runs;  // How many passed before each, and below that its mask.
    const unsigned item = itemInTile();
    std::size_t next = counts_(groupId());
    pieces_.template forEachPart<tileLength>([&](std::size_t first, unsigned count) {
      const unsigned mask = item * runLength < count ? masks_(first / runLength + item) : 0;
      const GroupSum<unsigned> sum = sumInGroup<unsigned>(std::popcount(mask));
      runs(item) = sum.before << runLength | mask;
      barrier();
      forEachStriped(count, [&](unsigned index) {
        const unsigned run = runs(index / runLength);
        const std::size_t before = next + ((run >> runLength) + std::popcount(run & firstBits(item % runLength)));
        const bool passes = (run >> item % runLength & 1) != 0;
        if (passes || Sink::keepsOthers)
          sink_.put(passes ? before : total + first + index - before, elements_(first + index));
      });
      next += sum.total;
    });
  }

  void moveBack() {
    if constexpr (Sink::isInPlace)
      pieces_.forEach([&, end = Sink::keepsOthers ? pieces_.length() : *passed_](std::size_t index) {
        if (index < end) elements_(index) = sink_.spare.take(index);
      });
  }

  View elements_;
  Test test_;
  Sink sink_;
  Returned<std::size_t> passed_;
  Pieces<form> pieces_;
  WorkingArray<std::uint16_t> masks_;  ///< For each run, a bit for each element that passes.
  WorkingArray<std::size_t> counts_;
};

}  // namespace rhizome::detail
