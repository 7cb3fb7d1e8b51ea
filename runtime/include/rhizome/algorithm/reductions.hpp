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
  using Element = Result<Source, std::size_t>;
  if constexpr (std::is_convertible_v<Element, T>) {
    if constexpr (fits<asOperation<Op, T>>)
      return reduceValues(on, std::move(source), length, std::move(init), std::move(op));
  } else if constexpr (fits<asOperation<Op, T>, asFunction<Op, Element, Element>>) {
    InPairs<T, Source, Op> pairs{std::move(source), op, init, length % 2 != 0};
    return reduceValues<Initial::Replaced>(on, std::move(pairs), partsIn(length, 2), std::move(init), std::move(op));
  }
}

/// The iterator at an index that a reduction has found. On a cluster, another rank's range may be shorter than rank
/// 0's.
template <class In>
In positionAt(const In& first, std::size_t length, std::size_t index) {
  return advanced(first, std::min(index, length));
}

template <class T>
struct Equals {
  T value;

  template <class Element>
  bool operator()(const Element& element) const {
    return std::equal_to<>()(element, value);
  }
};

template <class View, class Less>
struct IsInOrder {
  View elements;
  Less less;

  bool operator()(std::size_t index) { return !static_cast<bool>(less(elements(index + 1), elements(index))); }
};

// Searches reduce indices.

template <class View, class Predicate>
struct IndexIfFound {
  View elements;
  Predicate predicate;

  std::size_t operator()(std::size_t index) { return predicate(elements(index)) ? index : SIZE_MAX; }
};

struct Earlier {
  std::size_t operator()(std::size_t left, std::size_t right) const { return std::min(left, right); }
};

struct OwnIndex {
  std::size_t operator()(std::size_t index) const { return index; }
};

enum class Extreme : std::uint8_t { Least, Greatest };

/// Of equal elements, it picks the earlier.
template <Extreme extreme, class View, class Less>
struct PickExtreme {
  View elements;
  Less less;

  std::size_t operator()(std::size_t left, std::size_t right) {
    if constexpr (extreme == Extreme::Least)
      return less(elements(right), elements(left)) ? right : left;
    else
      return less(elements(left), elements(right)) ? right : left;
  }
};

template <Extreme extreme, class In, class Less>
In findExtreme(const AnyTarget& on, const In& first, const In& last, Less less) {
  if constexpr (fits<asInput<In>, asPredicate<Less, Reference<In>, Reference<In>>>) {
    const std::size_t length = lengthOf(on, first, last);
    PickExtreme<extreme, decltype(viewOf(first, length)), Less> pick{viewOf(first, length), std::move(less)};
    return positionAt(first, length,
                      reduceValues<Initial::Replaced>(on, OwnIndex(), length, SIZE_MAX, std::move(pick)));
  }
}

struct Extremes {
  explicit Extremes(std::size_t index) : least(index), greatest(index) {}

  std::size_t least;
  std::size_t greatest;
};

template <class View, class Less>
struct PickBothExtremes {
  View elements;
  Less less;

  Extremes operator()(Extremes left, Extremes right) {
    if (less(elements(right.least), elements(left.least))) left.least = right.least;
    if (!less(elements(right.greatest), elements(left.greatest))) left.greatest = right.greatest;
    return left;
  }
};

}  // namespace detail

template <class In, class T, class Op, class Function>
T transform_reduce(detail::AnyTarget on, In first, In last, T init, Op op, Function function) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asFunction<Function, detail::Reference<In>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    return detail::reduceSource(on, detail::mapped(std::move(function), detail::viewOf(first, length)), length,
                                std::move(init), std::move(op));
  }
}

template <class In, class Other, class T, class Op, class Function>
T transform_reduce(detail::AnyTarget on, In first, In last, Other other, T init, Op op, Function function) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asInput<Other>,
                             detail::asFunction<Function, detail::Reference<In>, detail::Reference<Other>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    return detail::reduceSource(
        on, detail::mapped(std::move(function), detail::viewOf(first, length), detail::secondInput(on, other, length)),
        length, std::move(init), std::move(op));
  }
}

template <class In, class Other, class T>
T transform_reduce(detail::AnyTarget on, In first, In last, Other other, T init) {
  return rhizome::transform_reduce(on, first, last, other, std::move(init), std::plus<>(), std::multiplies<>());
}

template <class In, class T = detail::Value<In>, class Op = std::plus<>>
T reduce(detail::AnyTarget on, In first, In last, T init = T(), Op op = {}) {
  if constexpr (detail::fits<detail::asInput<In>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    return detail::reduceSource(on, detail::viewOf(first, length), length, std::move(init), std::move(op));
  }
}

template <class In, class Predicate>
std::iter_difference_t<In> count_if(detail::AnyTarget on, In first, In last, Predicate predicate) {
  if constexpr (detail::fits<detail::asPredicate<Predicate, detail::Reference<In>>>) {
    return rhizome::transform_reduce(on, first, last, std::ptrdiff_t{0}, std::plus<>(),
                                     detail::AsBool{std::move(predicate)});
  }
}

template <class In, class T>
std::iter_difference_t<In> count(detail::AnyTarget on, In first, In last, const T& value) {
  if constexpr (detail::fits<detail::asPredicate<std::equal_to<>, detail::Reference<In>, const T&>>) {
    return rhizome::count_if(on, first, last, detail::Equals<std::decay_t<const T&>>{value});
  }
}

template <class In, class Predicate>
bool all_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  if constexpr (detail::fits<detail::asPredicate<Predicate, detail::Reference<In>>>) {
    return rhizome::transform_reduce(on, first, last, true, std::bit_and<>(), detail::AsBool{std::move(predicate)});
  }
}

template <class In, class Predicate>
bool any_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  if constexpr (detail::fits<detail::asPredicate<Predicate, detail::Reference<In>>>) {
    return rhizome::transform_reduce(on, first, last, false, std::bit_or<>(), detail::AsBool{std::move(predicate)});
  }
}

template <class In, class Predicate>
bool none_of(detail::AnyTarget on, In first, In last, Predicate predicate) {
  return !rhizome::any_of(on, first, last, std::move(predicate));
}

template <class In, class Predicate>
In find_if(detail::AnyTarget on, In first, In last, Predicate predicate) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asPredicate<Predicate, detail::Reference<In>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    detail::IndexIfFound found{detail::viewOf(first, length), std::move(predicate)};
    return detail::positionAt(first, length,
                              detail::reduceValues(on, std::move(found), length, SIZE_MAX, detail::Earlier()));
  }
}

template <class In, class T>
In find(detail::AnyTarget on, In first, In last, const T& value) {
  if constexpr (detail::fits<detail::asPredicate<std::equal_to<>, detail::Reference<In>, const T&>>) {
    return rhizome::find_if(on, first, last, detail::Equals<std::decay_t<const T&>>{value});
  }
}

template <class In, class Less = std::less<>>
In min_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  return detail::findExtreme<detail::Extreme::Least>(on, first, last, std::move(less));
}

template <class In, class Less = std::less<>>
In max_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  return detail::findExtreme<detail::Extreme::Greatest>(on, first, last, std::move(less));
}

/// The first of the least elements, and the last of the greatest.
template <class In, class Less = std::less<>>
std::pair<In, In> minmax_element(detail::AnyTarget on, In first, In last, Less less = {}) {
  if constexpr (detail::fits<detail::asInput<In>,
                             detail::asPredicate<Less, detail::Reference<In>, detail::Reference<In>>>) {
    using detail::Extremes;
    const std::size_t length = detail::lengthOf(on, first, last);
    detail::PickBothExtremes pick{detail::viewOf(first, length), std::move(less)};
    const Extremes found =
        detail::reduceValues<detail::Initial::Replaced>(on, detail::OwnIndex(), length, Extremes(0), std::move(pick));
    return {detail::positionAt(first, length, found.least), detail::positionAt(first, length, found.greatest)};
  }
}

template <class In, class Other, class Equal = std::equal_to<>>
bool equal(detail::AnyTarget on, In first, In last, Other otherFirst, Other otherLast, Equal isEqual = {}) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asInput<Other>,
                             detail::asPredicate<Equal, detail::Reference<In>, detail::Reference<Other>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    const bool isAsLong = length == detail::lengthOf(on, otherFirst, otherLast);
    const std::size_t compared = isAsLong ? length : 0;
    auto matches = detail::mapped(detail::AsBool{std::move(isEqual)}, detail::viewOf(first, compared),
                                  detail::viewOf(otherFirst, compared));
    return detail::reduceValues(on, std::move(matches), compared, isAsLong, std::bit_and<>());
  }
}

template <class In, class Other, class Equal = std::equal_to<>>
bool equal(detail::AnyTarget on, In first, In last, Other other, Equal isEqual = {}) {
  if constexpr (detail::fits<detail::asPredicate<Equal, detail::Reference<In>, detail::Reference<Other>>>) {
    return rhizome::transform_reduce(on, first, last, other, true, std::bit_and<>(),
                                     detail::AsBool{std::move(isEqual)});
  }
}

template <class In, class Less = std::less<>>
bool is_sorted(detail::AnyTarget on, In first, In last, Less less = {}) {
  if constexpr (detail::fits<detail::asInput<In>,
                             detail::asPredicate<Less, detail::Reference<In>, detail::Reference<In>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    detail::IsInOrder isInOrder{detail::viewOf(first, length), std::move(less)};
    return detail::reduceValues(on, std::move(isInOrder), length == 0 ? 0 : length - 1, true, std::bit_and<>());
  }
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
