// The algorithms that reduce a range to one value. Operands keep their order, and are grouped in a way that depends on
// the length alone. They take a `DeviceGroup` or a `Cluster` too, on which every rank gets the result.
#pragma once

#include <functional>

#include "rhizome/detail/algorithm/extents.hpp"
#include "rhizome/detail/algorithm/functions.hpp"
#include "rhizome/detail/algorithm/reduce.hpp"
#include "rhizome/detail/algorithm/requirements.hpp"

namespace rhizome {

namespace detail {

template <class T, class Source, class Op>
T reduceSource(const AnyTarget& on, Source source, std::size_t length, T init, Op op) {
  requireOperation<Op, T>();
  if constexpr (std::is_convertible_v<Result<Source, std::size_t>, T>) {
    return reduceValues(on, std::move(source), length, std::move(init), std::move(op));
  } else {
    requireCall<Op, Result<Source, std::size_t>, Result<Source, std::size_t>>();
    return reduceInPairs(on, std::move(source), length, std::move(init), std::move(op));
  }
}

/// The iterator at an index that a reduction has found. On a cluster, another rank's range may be shorter than rank
/// 0's.
template <class In>
In positionAt(const In& first, std::size_t length, std::size_t index) {
  return advanced(first, std::min(index, length));
}

struct Extremes {
  std::size_t least = 0;
  std::size_t greatest = 0;
};

}  // namespace detail

template <class In, class T, class Op, class Function>
T transform_reduce(detail::AnyTarget on, In first, In last, T init, Op op, Function function) {
  detail::requireInput<In>();
  detail::requireCall<Function, detail::Reference<In>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  return detail::reduceSource(on, detail::mapped(std::move(function), detail::viewOf(first, length)), length,
                              std::move(init), std::move(op));
}

template <class In, class Other, class T, class Op, class Function>
T transform_reduce(detail::AnyTarget on, In first, In last, Other other, T init, Op op, Function function) {
  detail::requireInput<In>();
  detail::requireInput<Other>();
  detail::requireCall<Function, detail::Reference<In>, detail::Reference<Other>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  return detail::reduceSource(
      on, detail::mapped(std::move(function), detail::viewOf(first, length), detail::secondInput(on, other, length)),
      length, std::move(init), std::move(op));
}

template <class In, class Other, class T>
T transform_reduce(detail::AnyTarget on, In first, In last, Other other, T init) {
  return rhizome::transform_reduce(on, first, last, other, std::move(init), std::plus<>(), std::multiplies<>());
}

template <class In, class T = detail::Value<In>, class Op = std::plus<>>
T reduce(detail::AnyTarget on, In first, In last, T init = T(), Op op = {}) {
  detail::requireInput<In>();
  const std::size_t length = detail::lengthOf(on, first, last);
  return detail::reduceSource(on, detail::viewOf(first, length), length, std::move(init), std::move(op));
}

template <class In, class Predicate>
std::iter_difference_t<In> count_if(detail::AnyTarget on, In first, In last, Predicate predicate) {
  detail::requirePredicate<Predicate, detail::Reference<In>>();
  return rhizome::transform_reduce(on, first, last, std::ptrdiff_t{0}, std::plus<>(),
                                   detail::asBool(std::move(predicate)));
}

template <class In, class T>
std::iter_difference_t<In> count(detail::AnyTarget on, In first, In last, const T& value) {
  detail::requirePredicate<std::equal_to<>, detail::Reference<In>, const T&>();
  return rhizome::count_if(on, first, last, [value](const auto& element) { return std::equal_to<>()(element, value); });
}

template <class In, class Predicate>
bool all_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  detail::requirePredicate<Predicate, detail::Reference<In>>();
  return rhizome::transform_reduce(on, first, last, true, std::bit_and<>(), detail::asBool(std::move(predicate)));
}

template <class In, class Predicate>
bool any_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  detail::requirePredicate<Predicate, detail::Reference<In>>();
  return rhizome::transform_reduce(on, first, last, false, std::bit_or<>(), detail::asBool(std::move(predicate)));
}

template <class In, class Predicate>
bool none_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  return !rhizome::any_of(on, first, last, std::move(predicate));
}

template <class In, class Predicate>
In find_if(detail::AnyTarget on, In first, In last, Predicate predicate) {
  detail::requireInput<In>();
  detail::requirePredicate<Predicate, detail::Reference<In>>();
  constexpr std::size_t nowhere = SIZE_MAX;
  const std::size_t length = detail::lengthOf(on, first, last);
  auto indexIfFound = [elements = detail::viewOf(first, length), predicate = std::move(predicate)](
                          std::size_t index) mutable { return predicate(elements(index)) ? index : SIZE_MAX; };
  const auto earlier = [](std::size_t left, std::size_t right) { return left < right ? left : right; };
  return detail::positionAt(first, length, detail::reduceValues(on, std::move(indexIfFound), length, nowhere, earlier));
}

template <class In, class T>
In find(detail::AnyTarget on, In first, In last, const T& value) {
  detail::requirePredicate<std::equal_to<>, detail::Reference<In>, const T&>();
  return rhizome::find_if(on, first, last, [value](const auto& element) { return std::equal_to<>()(element, value); });
}

template <class In, class Less = std::less<>>
In min_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  detail::requireInput<In>();
  detail::requirePredicate<Less, detail::Reference<In>, detail::Reference<In>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  auto least = [elements = detail::viewOf(first, length), less = std::move(less)](std::size_t left,
                                                                                  std::size_t right) mutable {
    return less(elements(right), elements(left)) ? right : left;
  };
  const auto itself = [](std::size_t index) { return index; };
  return detail::positionAt(
      first, length, detail::reduceValues<detail::Initial::Replaced>(on, itself, length, SIZE_MAX, std::move(least)));
}

template <class In, class Less = std::less<>>
In max_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  detail::requirePredicate<Less, detail::Reference<In>, detail::Reference<In>>();
  return rhizome::min_element(on, first, last, [less = std::move(less)](auto&& left, auto&& right) mutable {
    return static_cast<bool>(less(std::forward<decltype(right)>(right), std::forward<decltype(left)>(left)));
  });
}

/// The first of the least elements, and the last of the greatest.
template <class In, class Less = std::less<>>
std::pair<In, In> minmax_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  using detail::Extremes;
  detail::requireInput<In>();
  detail::requirePredicate<Less, detail::Reference<In>, detail::Reference<In>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  auto widen = [elements = detail::viewOf(first, length), less = std::move(less)](Extremes left,
                                                                                  Extremes right) mutable {
    return Extremes{less(elements(right.least), elements(left.least)) ? right.least : left.least,
                    less(elements(right.greatest), elements(left.greatest)) ? left.greatest : right.greatest};
  };
  const auto itself = [](std::size_t index) { return Extremes{index, index}; };
  const Extremes found =
      detail::reduceValues<detail::Initial::Replaced>(on, itself, length, Extremes(), std::move(widen));
  return {detail::positionAt(first, length, found.least), detail::positionAt(first, length, found.greatest)};
}

template <class In, class Other, class Equal = std::equal_to<>>
bool equal(detail::AnyTarget on, In first, In last, Other otherFirst, Other otherLast, Equal isEqual = {}) {
  detail::requireInput<In>();
  detail::requireInput<Other>();
  detail::requirePredicate<Equal, detail::Reference<In>, detail::Reference<Other>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  const bool isAsLong = length == detail::lengthOf(on, otherFirst, otherLast);
  const std::size_t compared = isAsLong ? length : 0;
  auto matches = detail::mapped(detail::asBool(std::move(isEqual)), detail::viewOf(first, compared),
                                detail::viewOf(otherFirst, compared));
  return detail::reduceValues(on, std::move(matches), compared, isAsLong, std::bit_and<>());
}

template <class In, class Other, class Equal = std::equal_to<>>
bool equal(detail::AnyTarget on, In first, In last, Other other, Equal isEqual = {}) {
  detail::requirePredicate<Equal, detail::Reference<In>, detail::Reference<Other>>();
  return rhizome::transform_reduce(on, first, last, other, true, std::bit_and<>(), detail::asBool(std::move(isEqual)));
}

template <class In, class Less = std::less<>>
bool is_sorted(detail::AnyTarget on, In first, In last, Less less = {}) {
  detail::requireInput<In>();
  detail::requirePredicate<Less, detail::Reference<In>, detail::Reference<In>>();
  const std::size_t length = detail::lengthOf(on, first, last);
  auto isInOrder = [elements = detail::viewOf(first, length), less = std::move(less)](std::size_t index) mutable {
    return !static_cast<bool>(less(elements(index + 1), elements(index)));
  };
  return detail::reduceValues(on, std::move(isInOrder), length == 0 ? 0 : length - 1, true, std::bit_and<>());
}

RHIZOME_DETAIL_RANGE_OVERLOAD(transform_reduce, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(reduce, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(count_if, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(count, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(all_of, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(any_of, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(none_of, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(find_if, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(find, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(min_element, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(max_element, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(minmax_element, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(equal, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(is_sorted, AnyTarget)

}  // namespace rhizome
