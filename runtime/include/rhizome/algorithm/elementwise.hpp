// The algorithms that run one work-item for each element. They take a `DeviceGroup` or a `Cluster` too.
#pragma once

#include <functional>

#include "rhizome/detail/algorithm/extents.hpp"
#include "rhizome/detail/algorithm/functions.hpp"
#include "rhizome/detail/algorithm/requirements.hpp"

namespace rhizome {

namespace detail {

template <class View>
inline constexpr bool isArrayOfNumbers = false;
template <Number T>
inline constexpr bool isArrayOfNumbers<ArrayView<T>> = true;

template <class View, class Function>
struct ForEach {
  View elements;
  Function function;

  void operator()(std::size_t index) { static_cast<void>(function(elements(index))); }
};

template <class Out, class Source>
struct Transform {
  Out results;
  Source source;

  void operator()(std::size_t index) { results(index) = source(index); }
};

/// `Transform` where the output is an input too. Two views of one array would rule out the faster versions of a kernel.
template <std::size_t position, class Out, class Function, class... Other>
struct TransformInPlace;

template <class Out, class Function>
struct TransformInPlace<0, Out, Function> {
  Out results;
  Function function;

  void operator()(std::size_t index) { results(index) = function(results(index)); }
};

template <std::size_t position, class Out, class Function, class Other>
struct TransformInPlace<position, Out, Function, Other> {
  Out results;
  Function function;
  Other other;

  void operator()(std::size_t index) {
    if constexpr (position == 0)
      results(index) = function(results(index), other(index));
    else
      results(index) = function(other(index), results(index));
  }
};

template <class T>
struct Assign {
  T value;

  template <class Element>
  void operator()(Element& element) const {
    element = value;
  }
};

template <class Predicate, class T>
struct ReplaceIf {
  Predicate predicate;
  T value;

  template <class Element>
  void operator()(Element& element) {
    if (predicate(element)) element = value;
  }
};

template <class View>
struct Reverse {
  View elements;
  std::size_t length;

  void operator()(std::size_t index) const { std::ranges::swap(elements(index), elements(length - 1 - index)); }
};

template <class In, class Out, class Op>
struct AdjacentDifference {
  In elements;
  Out results;
  Op op;

  void operator()(std::size_t index) {
    if (index == 0)
      results(index) = elements(index);
    else
      results(index) = op(elements(index), elements(index - 1));
  }
};

/// Runs the transform if the input at `position` is the output, and says whether it did. Only arrays of numbers get
/// this further kernel, and no split launch, whose ranks could choose differently.
template <std::size_t position, class Out, class Function, class In, class... Other>
bool transformIfInPlace(const AnyTarget& on, const Out& results, Function& function, const In& input, Other&... other) {
  if constexpr (std::same_as<In, Out> && isArrayOfNumbers<In> && !std::same_as<Function, std::identity>) {
    if (on.isSplit() || input.elements.data() != results.elements.data()) return false;
    on.run(TransformInPlace<position, Out, Function, Other...>{results, std::move(function), std::move(other)...},
           results.elements.size());
    return true;
  } else {
    return false;
  }
}

}  // namespace detail

template <class In, class Function>
void for_each(detail::AnyTarget on, In first, In last, Function function) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asFunction<Function, detail::Reference<In>>>) {
    static_assert(!std::same_as<detail::Reference<In>, std::vector<bool>::reference>,
                  "work-items would race on the words of a vector<bool>: pass its const iterators");
    const std::size_t length = detail::lengthOf(on, first, last);
    on.run(detail::ForEach{detail::viewOf(first, length), std::move(function)}, length);
  }
}

template <class In, class Size, class Function>
In for_each_n(detail::AnyTarget on, In first, Size count, Function function) {
  if constexpr (detail::fits<detail::asInput<In>>) {
    const std::size_t length = count > 0 ? static_cast<std::size_t>(count) : 0;
    const In last = detail::advanced(first, detail::checkRoom(on, first, length, "input"));
    rhizome::for_each(on, first, last, std::move(function));
    return last;
  }
}

template <class In, class Out, class Function>
Out transform(detail::AnyTarget on, In first, In last, Out out, Function function) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asFunction<Function, detail::Reference<In>>,
                             detail::asOutput<Out, detail::Result<Function, detail::Reference<In>>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    auto input = detail::viewOf(first, length);
    auto results = detail::output(on, out, length);
    detail::checkApart(on, detail::InPlace::Allowed, input, results);
    if (!detail::transformIfInPlace<0>(on, results, function, input))
      on.run(detail::Transform{std::move(results), detail::mapped(std::move(function), std::move(input))}, length);
    return detail::advanced(out, length);
  }
}

template <class In, class Other, class Out, class Function>
Out transform(detail::AnyTarget on, In first, In last, Other other, Out out, Function function) {
  if constexpr (detail::fits<
                    detail::asInput<In>, detail::asInput<Other>,
                    detail::asFunction<Function, detail::Reference<In>, detail::Reference<Other>>,
                    detail::asOutput<Out, detail::Result<Function, detail::Reference<In>, detail::Reference<Other>>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    auto left = detail::viewOf(first, length);
    auto right = detail::secondInput(on, other, length);
    auto results = detail::output(on, out, length);
    detail::checkApart(on, detail::InPlace::Allowed, left, results);
    detail::checkApart(on, detail::InPlace::Allowed, right, results);
    if (!detail::transformIfInPlace<0>(on, results, function, left, right) &&
        !detail::transformIfInPlace<1>(on, results, function, right, left))
      on.run(
          detail::Transform{std::move(results), detail::mapped(std::move(function), std::move(left), std::move(right))},
          length);
    return detail::advanced(out, length);
  }
}

template <class Out, class T>
void fill(detail::AnyTarget on, Out first, Out last, const T& value) {
  if constexpr (detail::fits<detail::asOutput<Out, const T&>>) {
    rhizome::for_each(on, first, last, detail::Assign<std::decay_t<const T&>>{value});
  }
}

template <class In, class Out>
Out copy(detail::AnyTarget on, In first, In last, Out out) {
  return rhizome::transform(on, first, last, out, std::identity());
}

template <class Out, class Predicate, class T>
void replace_if(detail::AnyTarget on, Out first, Out last, Predicate predicate, const T& value) {
  if constexpr (detail::fits<detail::asOutput<Out, const T&>, detail::asPredicate<Predicate, detail::Reference<Out>>>) {
    rhizome::for_each(on, first, last,
                      detail::ReplaceIf<Predicate, std::decay_t<const T&>>{std::move(predicate), value});
  }
}

template <class Out>
void reverse(detail::AnyTarget on, Out first, Out last) {
  if constexpr (detail::fits<detail::asMovable<Out>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    on.run(detail::Reverse{detail::viewOf(first, length), length}, length / 2);
  }
}

template <class In, class Out, class Op = std::minus<>>
Out adjacent_difference(detail::AnyTarget on, In first, In last, Out out, Op op = {}) {
  if constexpr (detail::fits<detail::asInput<In>, detail::asFunction<Op, detail::Reference<In>, detail::Reference<In>>,
                             detail::asOutput<Out, detail::Reference<In>>>) {
    const std::size_t length = detail::lengthOf(on, first, last);
    auto elements = detail::viewOf(first, length);
    auto results = detail::output(on, out, length);
    detail::checkApart(on, detail::InPlace::Forbidden, elements, results);
    on.run(detail::AdjacentDifference{std::move(elements), std::move(results), std::move(op)}, length);
    return detail::advanced(out, length);
  }
}

RHIZOME_DETAIL_RANGE_OVERLOAD(for_each, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(transform, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(fill, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(copy, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(replace_if, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(reverse, AnyTarget)
RHIZOME_DETAIL_RANGE_OVERLOAD(adjacent_difference, AnyTarget)

}  // namespace rhizome
