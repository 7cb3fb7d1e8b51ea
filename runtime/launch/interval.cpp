#include "runtime/launch/interval.hpp"

#include <bit>
#include <functional>
#include <optional>

namespace rhizome::runtime {
namespace {

using BoundKind = format::Bound::Kind;

/// For an operation that is monotonic in each operand.
template <class Operation>
Interval fromCorners(const Interval& left, const Interval& right, Operation apply) {
  const auto [low, high] = std::minmax({apply(left.low, right.low), apply(left.low, right.high),
                                        apply(left.high, right.low), apply(left.high, right.high)});
  return {low, high, left.bits};
}

/// Nothing if it comes near the limits of `Wide`.
std::optional<Interval> product(const Interval& left, const Interval& right) {
  const auto magnitude = [](const Interval& factor) { return static_cast<double>(std::max(-factor.low, factor.high)); };
  if (magnitude(left) * magnitude(right) > 0x1p120) return std::nullopt;
  return fromCorners(left, right, std::multiplies());
}

Interval without(Interval values, const Interval& excluded) {
  if (excluded.width() != 0) return values;
  const Wide mask = Interval::everything(values.bits).high;
  if (((values.low - excluded.low) & mask) == 0) ++values.low;
  if (((values.high - excluded.low) & mask) == 0) --values.high;
  return values;
}

Interval common(const Interval& left, const Interval& right) {
  const auto as = [&](bool isSigned) {
    return left.readAs(isSigned).within(right.readAs(isSigned).low, right.readAs(isSigned).high);
  };
  return as(as(true).width() <= as(false).width());
}

}  // namespace

Interval hull(const Interval& left, const Interval& right) {
  if (left.isEmpty() || right.isEmpty()) return left.isEmpty() ? right : left;
  return {std::min(left.low, right.low), std::max(left.high, right.high), left.bits};
}

Interval combine(const format::Bound& bound, const Interval& first, const Interval& second) {
  const Interval all = Interval::everything(bound.bits, bound.isSigned);
  const Interval left = first.readAs(bound.isSigned);
  const Interval right = second.readAs(bound.isSigned);
  const bool areSingle = left.width() == 0 && right.width() == 0;
  switch (bound.kind) {
    case BoundKind::Add: return fromCorners(first, second, std::plus());
    case BoundKind::Subtract: return fromCorners(first, second, std::minus());
    case BoundKind::Multiply: return product(first, second).value_or(all);
    case BoundKind::Divide: return right.low > 0 ? fromCorners(left, right, std::divides()) : all;
    case BoundKind::Remainder:
      if (right.low <= 0) return all;
      if (areSingle) return fromCorners(left, right, std::modulus());
      return Interval{std::min<Wide>(left.low, 0), std::max<Wide>(left.high, 0), left.bits}.within(1 - right.high,
                                                                                                   right.high - 1);
    case BoundKind::ShiftLeft:
      if (right.low < 0 || right.high >= bound.bits) return all;
      return product(first, {Wide{1} << right.low, Wide{1} << right.high, first.bits}).value_or(all);
    case BoundKind::ShiftRight:
      if (right.low < 0 || right.high >= bound.bits) return all;
      return fromCorners(left, right, [](Wide value, Wide count) { return value >> count; });
    case BoundKind::And:
      if (areSingle) return fromCorners(left, right, std::bit_and());
      return {0, std::min(left.high, right.high), left.bits};
    case BoundKind::Or: {
      const auto bits = std::bit_width(static_cast<std::uint64_t>(std::max(left.high, right.high)));
      return {0, (Wide{1} << bits) - 1, left.bits};
    }
    case BoundKind::Equal: return common(first, second);
    case BoundKind::Unequal: return without(first, second);
    case BoundKind::Below: return common(first, all.within(all.low, right.high - 1));
    case BoundKind::AtMost: return common(first, all.within(all.low, right.high));
    case BoundKind::Above: return common(first, all.within(right.low + 1, all.high));
    case BoundKind::AtLeast: return common(first, all.within(right.low, all.high));
    case BoundKind::Given: return first;
    default: return all;
  }
}

Interval induce(const Interval& guess, const Interval& start, const Interval& next, bool isSigned) {
  if (start.isEmpty()) return start;
  const Interval values = hull(start.readAs(isSigned), next.readAs(isSigned));
  const Interval limits = guess.readAs(isSigned);
  // `next` says nothing of the values that reading the guess has added.
  const bool isBorneOut = limits.width() == guess.width() && limits.low <= values.low && values.high <= limits.high;
  return isBorneOut ? values : Interval::everything(start.bits);
}

Interval inStep(const Interval& values, const Interval& counter, const Interval& start, const Interval& step) {
  // A value may be the same throughout a launch, and yet be known only roughly.
  if (start.width() != 0 || step.width() != 0) return values;
  const Wide first = start.readAs(true).low;
  const Wide stride = step.readAs(true).low;
  const bool mayWrap = counter.readAs(true).high + stride > Interval::everything(counter.bits, true).high;
  if (mayWrap || stride <= 0) return values;
  const Interval met = values.readAs(true).within(first, counter.readAs(true).high);
  return met.isEmpty() ? met : met.within(met.low, met.high - (met.high - first) % stride);
}

}  // namespace rhizome::runtime
