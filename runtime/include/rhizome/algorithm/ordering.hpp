// Sorting and merging, all stable. Arithmetic keys in one of the standard's orders get a radix sort, and all else a
// merge sort.
#pragma once

#include <functional>

#include "rhizome/detail/algorithm/extents.hpp"
#include "rhizome/detail/algorithm/merge_sort.hpp"
#include "rhizome/detail/algorithm/radix_sort.hpp"
#include "rhizome/detail/algorithm/requirements.hpp"

namespace rhizome {

namespace detail {

template <class T, class... Choices>
concept OneOf = (std::same_as<T, Choices> || ...);

template <class Key, class Keys, class Values, class Less>
void sortViews(const OneDevice& on, Keys keys, Values values, std::size_t length, Less less) {
  constexpr bool isAscending = OneOf<Less, std::less<>, std::less<Key>, std::ranges::less>;
  constexpr bool isDescending = OneOf<Less, std::greater<>, std::greater<Key>, std::ranges::greater>;
  if (length < 2) return;
  on.runSteps([&](auto form, Plan& plan) {
    if constexpr (RadixKey<Key> && (isAscending || isDescending))
      return RadixSort<form, Keys, Values>(plan, std::move(keys), std::move(values), length, isDescending);
    else
      return MergeSort<form, Keys, Values, Less>(plan, std::move(keys), std::move(values), length, std::move(less));
  });
}

/// Each work-item merges one piece of the output.
template <class Left, class Right, class Out, class Less>
struct Merge {
  Left left;
  Right right;
  Out results;
  Less less;
  std::size_t leftLength;
  std::size_t rightLength;
  std::size_t pieceLength;

  void operator()(std::size_t piece) {
    const auto isRightFirst = [&](std::size_t inLeft, std::size_t inRight) {
      return static_cast<bool>(less(right(inRight), left(inLeft)));
    };
    std::size_t place = piece * pieceLength;
    const std::size_t end = std::min(place + pieceLength, leftLength + rightLength);
    std::size_t next = mergePath(place, leftLength, rightLength, isRightFirst);
    const std::size_t leftEnd = mergePath(end, leftLength, rightLength, isRightFirst);
    checkMergePath(next, leftEnd, end - place);
    for (; place < end; ++place) {
      if (next == leftEnd || (place - next < end - leftEnd && isRightFirst(next, place - next)))
        results(place) = right(place - next);
      else
        results(place) = left(next++);
    }
  }
};

}  // namespace detail

template <class Out, class Less = std::less<>>
void stable_sort(detail::OneDevice on, Out first, Out last, Less less = {}) {
  if constexpr (detail::fits<detail::asMovable<Out>,
                             detail::asPredicate<Less, detail::Reference<Out>, detail::Reference<Out>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    detail::sortViews<detail::Value<Out>>(on, detail::viewOf(first, length), detail::NoValues(), length,
                                          std::move(less));
  }
}

template <class Out, class Less = std::less<>>
void sort(detail::OneDevice on, Out first, Out last, Less less = {}) {
  rhizome::stable_sort(on, first, last, std::move(less));
}

/// Sorts the keys, and moves each value with its key.
template <class Keys, class Values, class Less = std::less<>>
void sort_by_key(detail::OneDevice on, Keys first, Keys last, Values firstValue, Less less = {}) {
  if constexpr (detail::fits<detail::asMovable<Keys>, detail::asMovable<Values>,
                             detail::asPredicate<Less, detail::Reference<Keys>, detail::Reference<Keys>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    auto keys = detail::viewOf(first, length);
    auto values = detail::viewFrom(on, firstValue, length, "values'");
    detail::checkApart(on, detail::InPlace::Forbidden, keys, values);
    detail::sortViews<detail::Value<Keys>>(on, std::move(keys), std::move(values), length, std::move(less));
  }
}

template <class In, class Other, class Out, class Less = std::less<>>
Out merge(detail::OneDevice on, In first, In last, Other otherFirst, Other otherLast, Out out, Less less = {}) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asInput<Other>,
                             detail::asPredicate<Less, detail::Reference<Other>, detail::Reference<In>>,
                             detail::asOutput<Out, detail::Reference<In>>,
                             detail::asOutput<Out, detail::Reference<Other>>>) {
    const std::size_t leftLength = detail::lengthOf(on, first, last);
    const std::size_t rightLength = detail::lengthOf(on, otherFirst, otherLast);
    const std::size_t length = leftLength + rightLength;
    auto left = detail::viewOf(first, leftLength);
    auto right = detail::viewOf(otherFirst, rightLength);
    auto results = detail::output(on, out, length);
    detail::checkApart(on, detail::InPlace::Forbidden, left, results);
    detail::checkApart(on, detail::InPlace::Forbidden, right, results);
    const std::size_t pieceLength =
        std::max<std::size_t>(length / detail::Plan(on.info(), false).wantedItems, detail::runLength);
    on.run(
        detail::Merge<decltype(left), decltype(right), decltype(results), Less>{std::move(left), std::move(right),
                                                                                std::move(results), std::move(less),
                                                                                leftLength, rightLength, pieceLength},
        detail::partsIn(length, pieceLength));
    return detail::advanced(out, length);
  }
}

RHIZOME_DETAIL_RANGE_OVERLOAD(stable_sort, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(sort, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(sort_by_key, OneDevice)
RHIZOME_DETAIL_RANGE_OVERLOAD(merge, OneDevice)

}  // namespace rhizome
