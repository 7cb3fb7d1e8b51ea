// The arithmetic that decides whether checks are deleted, against the same operations on single numbers. An interval
// here may wrap round, so 8 bits have 65,536 of them. All pairs of those would take an hour, so pairs are exhaustive at
// 5 bits, and at 8 bits each operand is exhaustive in turn.
#include "runtime/launch/interval.hpp"

#include <gtest/gtest.h>

#include <bitset>
#include <optional>
#include <string>
#include <vector>

namespace rhizome::runtime::intervals {

using Kind = format::Bound::Kind;
using Patterns = std::bitset<256>;

/// The integers of a width up to 8 bits, as bit patterns.
class Integers {
 public:
  explicit Integers(unsigned bits) : bits(bits), count(1 << bits), members_(count * count) {
    for (int low = 0; low < count; ++low)
      for (int width = 0; width < count; ++width)
        for (int step = 0; step <= width; ++step) members_[low * count + width].set(wrap(low + step));
  }

  int wrap(Wide number) const { return static_cast<int>(number) & (count - 1); }
  int read(int pattern, bool isSigned) const { return isSigned && pattern >= count / 2 ? pattern - count : pattern; }

  /// In the form that a proof keeps.
  Interval interval(int low, int width) const { return Interval{low, low + width, bits}.tidied(); }

  const Patterns& membersOf(const Interval& interval) const {
    static const Patterns none;
    if (interval.isEmpty()) return none;
    return members_[wrap(interval.low) * count + static_cast<int>(std::min<Wide>(interval.width(), count - 1))];
  }

  bool holds(const Interval& interval, const Patterns& patterns) const {
    return (patterns & ~membersOf(interval)).none();
  }

  std::vector<Interval> allIntervals() const {
    std::vector<Interval> all;
    for (int low = 0; low < count; ++low)
      for (int width = 0; width < count; ++width) all.push_back(interval(low, width));
    return all;
  }

  const unsigned bits;
  const int count;

 private:
  std::vector<Patterns> members_;
};

const Integers& eightBits() {
  static const Integers integers(8);
  return integers;
}

std::string textOf(const Interval& interval) {
  return "[" + std::to_string(static_cast<long>(interval.low)) + ", " +
         std::to_string(static_cast<long>(interval.high)) + "]";
}

struct Operation {
  const char* name;
  Kind kind;
  bool isSigned = false;

  Interval apply(const Interval& first, const Interval& second) const {
    if (kind == Kind::Either) return hull(first, second).tidied();
    return combine({kind, static_cast<std::uint8_t>(first.bits), isSigned}, first, second).tidied();
  }

  /// What may come of two numbers. Anything may, where LLVM does not define the operation.
  Patterns results(const Integers& integers, int first, int second) const {
    const int left = integers.read(first, isSigned);
    const int right = integers.read(second, isSigned);
    const auto only = [&](int number) { return Patterns().set(integers.wrap(number)); };
    const auto firstIf = [&](bool isSo) { return isSo ? only(first) : Patterns(); };
    const Patterns& anything = integers.membersOf(Interval::everything(integers.bits));
    const bool isLongShift = second >= static_cast<int>(integers.bits);
    switch (kind) {
      case Kind::Add: return only(left + right);
      case Kind::Subtract: return only(left - right);
      case Kind::Multiply: return only(left * right);
      case Kind::Divide: return right == 0 ? anything : only(left / right);
      case Kind::Remainder: return right == 0 ? anything : only(left % right);
      case Kind::ShiftLeft: return isLongShift ? anything : only(left << right);
      case Kind::ShiftRight: return isLongShift ? anything : only(left >> right);
      case Kind::And: return only(left & right);
      case Kind::Or: return only(left | right) | only(left ^ right);
      case Kind::Either: return only(left) | only(right);
      case Kind::Equal: return firstIf(left == right);
      case Kind::Unequal: return firstIf(left != right);
      case Kind::Below: return firstIf(left < right);
      case Kind::AtMost: return firstIf(left <= right);
      case Kind::Above: return firstIf(left > right);
      case Kind::AtLeast: return firstIf(left >= right);
      default: return only(first);
    }
  }

  friend std::ostream& operator<<(std::ostream& out, const Operation& operation) { return out << operation.name; }
};

class IntervalOperation : public ::testing::TestWithParam<Operation> {
 protected:
  /// Pairs `fixed` with every interval, and looks at every pair of their members. An interval's results are those of
  /// the one that is shorter by one, and of its last member.
  static ::testing::AssertionResult holdsAllResults(const Integers& integers, const Interval& fixed, bool isFirst) {
    const Operation& operation = GetParam();
    std::vector<Patterns> resultsOf(integers.count);
    for (int number = 0; number < integers.count; ++number)
      for (Wide member = fixed.low; member <= fixed.high; ++member)
        resultsOf[number] |= isFirst ? operation.results(integers, integers.wrap(member), number)
                                     : operation.results(integers, number, integers.wrap(member));
    for (int low = 0; low < integers.count; ++low) {
      Patterns results;
      for (int width = 0; width < integers.count; ++width) {
        results |= resultsOf[integers.wrap(low + width)];
        const Interval other = integers.interval(low, width);
        const Interval& first = isFirst ? fixed : other;
        const Interval& second = isFirst ? other : fixed;
        if (const Interval found = operation.apply(first, second); !integers.holds(found, results))
          return ::testing::AssertionFailure() << textOf(first) << " and " << textOf(second) << ": " << textOf(found);
      }
    }
    return ::testing::AssertionSuccess();
  }
};

TEST_P(IntervalOperation, HoldsAllResultsOfEveryPairOfIntervalsAtFiveBits) {
  const Integers integers(5);
  for (const Interval& first : integers.allIntervals()) ASSERT_TRUE(holdsAllResults(integers, first, true));
}

TEST_P(IntervalOperation, HoldsAllResultsOfEveryIntervalOnEitherSideAtEightBits) {
  const std::vector<std::pair<int, int>> partners{{0, 0},     {1, 1},     {7, 7},  {8, 8},   {127, 127},
                                                  {128, 128}, {255, 255}, {0, 7},  {3, 100}, {-5, 5},
                                                  {-100, -3}, {120, 140}, {0, 255}};
  for (const auto& [low, high] : partners)
    for (const bool isFirst : {false, true})
      ASSERT_TRUE(holdsAllResults(eightBits(), eightBits().interval(low, high - low), isFirst));
}

/// Without this, an answer of "everything" would pass.
TEST_P(IntervalOperation, IsExactForEveryPairOfNumbersAtEightBits) {
  const Operation& operation = GetParam();
  const Integers& integers = eightBits();
  for (int first = 0; first < integers.count; ++first) {
    for (int second = 0; second < integers.count; ++second) {
      const Interval found = operation.apply(integers.interval(first, 0), integers.interval(second, 0));
      const Patterns results = operation.results(integers, first, second);
      const bool divides = operation.kind == Kind::Divide || operation.kind == Kind::Remainder;
      const bool mayBeWider = operation.kind == Kind::Or || operation.kind == Kind::Either ||
                              (divides && integers.read(second, operation.isSigned) < 0);
      ASSERT_TRUE(mayBeWider ? integers.holds(found, results) : integers.membersOf(found) == results)
          << first << " and " << second << ": " << textOf(found);
    }
  }
}

/// All that the translator makes.
INSTANTIATE_TEST_SUITE_P(All, IntervalOperation,
                         ::testing::ValuesIn(std::vector<Operation>{{"Add", Kind::Add},
                                                                    {"Subtract", Kind::Subtract},
                                                                    {"Multiply", Kind::Multiply},
                                                                    {"Divide", Kind::Divide},
                                                                    {"SignedDivide", Kind::Divide, true},
                                                                    {"Remainder", Kind::Remainder},
                                                                    {"SignedRemainder", Kind::Remainder, true},
                                                                    {"ShiftLeft", Kind::ShiftLeft},
                                                                    {"ShiftRight", Kind::ShiftRight},
                                                                    {"SignedShiftRight", Kind::ShiftRight, true},
                                                                    {"And", Kind::And},
                                                                    {"Or", Kind::Or},
                                                                    {"Either", Kind::Either},
                                                                    {"Equal", Kind::Equal},
                                                                    {"Unequal", Kind::Unequal},
                                                                    {"Below", Kind::Below},
                                                                    {"SignedBelow", Kind::Below, true},
                                                                    {"AtMost", Kind::AtMost},
                                                                    {"SignedAtMost", Kind::AtMost, true},
                                                                    {"Above", Kind::Above},
                                                                    {"SignedAbove", Kind::Above, true},
                                                                    {"AtLeast", Kind::AtLeast},
                                                                    {"SignedAtLeast", Kind::AtLeast, true},
                                                                    {"Given", Kind::Given}}));

TEST(AddressRanges, KeepEveryMemberInEitherReadingAtEightBits) {
  const Integers& integers = eightBits();
  for (int low = -integers.count; low < 2 * integers.count; ++low) {
    for (int width = 0; width <= integers.count; ++width) {
      const Interval interval{low, low + width, 8};
      for (const bool isSigned : {false, true}) {
        const Interval read = interval.readAs(isSigned);
        const Interval all = Interval::everything(8, isSigned);
        const bool crossesEnd = integers.wrap(low - all.low) + width >= integers.count;
        ASSERT_TRUE(all.low <= read.low && read.high <= all.high) << textOf(interval);
        ASSERT_EQ(integers.membersOf(read), integers.membersOf(crossesEnd ? all : interval)) << textOf(interval);
      }
      ASSERT_TRUE(integers.holds(interval.tidied(), integers.membersOf(interval))) << textOf(interval);
    }
  }
}

TEST(AddressRanges, DoNotOverflowAtSixtyFourBits) {
  const Interval large{Wide{1} << 62, (Wide{1} << 64) - 1, 64};
  EXPECT_TRUE(combine({Kind::Multiply}, large, large).tidied().width() == Interval::everything(64).width());
  EXPECT_TRUE(combine({Kind::ShiftLeft}, large, {0, 63, 64}).tidied().width() == Interval::everything(64).width());
  EXPECT_EQ(textOf(combine({Kind::Add}, {large.high, large.high, 64}, {2, 3, 64}).tidied()), "[1, 2]");
}

/// `for (i = start; i in staying; i += step)`, bounded as the translator does it. `known` is what the launch knows of
/// `start`.
::testing::AssertionResult boundsEveryTurn(const Integers& integers, int start, const Interval& known, int step,
                                           const Interval& staying, const Operation& course) {
  const Interval all = Interval::everything(integers.bits).tidied();
  const Interval stride = integers.interval(step, 0);
  const Interval guess = course.apply(all, known);
  const Interval inBody = Operation{"", Kind::Equal}.apply(guess, staying);
  const Interval next = inBody.isEmpty() ? inBody : Operation{"", Kind::Add}.apply(inBody, stride);
  const Interval counter = induce(guess, known, next, course.isSigned).tidied();
  Patterns seen;
  for (int i = start; !seen[i]; i = integers.wrap(i + step)) {
    seen.set(i);
    // The hardest case for rounding down is a limit that the counter just meets.
    const Interval upToHere = all.within(all.low, integers.read(i, true));
    const Interval rounded = course.isSigned ? inStep(upToHere, counter, known, stride) : counter;
    if (!integers.membersOf(counter)[i] || !integers.membersOf(rounded)[i])
      return ::testing::AssertionFailure()
             << "from " << start << " in " << textOf(known) << " by " << step << " while in " << textOf(staying) << ": "
             << i << " is not in " << textOf(counter) << " and " << textOf(rounded);
    if (!integers.membersOf(staying)[i]) break;
  }
  return ::testing::AssertionSuccess();
}

const Operation rising{"", Kind::AtLeast, true};

TEST(Counters, AreBoundedForEveryStartStepConditionAndGuessAtFiveBits) {
  const Integers integers(5);
  for (const Operation& course : {rising, Operation{"", Kind::AtMost, true}, Operation{"", Kind::AtMost, false}})
    for (const Interval& staying : integers.allIntervals())
      for (int start = 0; start < integers.count; ++start)
        for (int step = 0; step < integers.count; ++step)
          ASSERT_TRUE(boundsEveryTurn(integers, start, integers.interval(start, 0), step, staying, course));
}

TEST(Counters, AreBoundedForEveryStartAndStepAtEightBits) {
  const Integers& integers = eightBits();
  for (const auto& [low, width] : {std::pair{-128, 228}, {0, 100}, {80, 156}, {-128, 254}})
    for (int start = 0; start < integers.count; ++start)
      for (int step = 0; step < integers.count; ++step)
        for (const Interval& known : {integers.interval(start, 0), integers.interval(start - 2, 3)})
          ASSERT_TRUE(boundsEveryTurn(integers, start, known, step, integers.interval(low, width), rising));
}

TEST(Counters, AreRoundedDownToTheirLastStep) {
  const Interval start{1, 1, 8};
  const Interval counter = induce({1, 127, 8}, start, {5, 23, 8}, true);
  EXPECT_EQ(textOf(counter), "[1, 23]");
  EXPECT_EQ(textOf(inStep({1, 19, 8}, counter, start, {4, 4, 8})), "[1, 17]");
}

TEST(Counters, MayBeAnythingIfATurnLeavesTheGuess) {
  EXPECT_EQ(textOf(induce({1, 127, 8}, {1, 1, 8}, {0, 23, 8}, true)), "[0, 255]");
  EXPECT_EQ(textOf(induce({100, 200, 8}, {100, 100, 8}, {0, 23, 8}, true)), "[0, 255]");
}

}  // namespace rhizome::runtime::intervals
