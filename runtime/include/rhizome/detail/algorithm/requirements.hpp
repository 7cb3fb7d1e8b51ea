// What the algorithms ask of their arguments' types. Each check returns `auto`, so that the compiler makes it at once,
// and its message comes before any other.
#pragma once

#include <concepts>
#include <iterator>
#include <type_traits>

namespace rhizome::detail {

template <class Iterator>
concept RandomAccess =
    std::random_access_iterator<Iterator> ||
    std::derived_from<typename std::iterator_traits<Iterator>::iterator_category, std::random_access_iterator_tag>;

template <class Iterator>
using Reference = decltype(*std::declval<Iterator&>());

template <class Iterator>
using Value = std::iter_value_t<Iterator>;

template <class Iterator>
auto requireInput() {
  static_assert(RandomAccess<Iterator>,
                "Rhizome's algorithms need random-access iterators, such as those of a vector, array, deque or span");
  if constexpr (RandomAccess<Iterator>)
    static_assert(!std::is_rvalue_reference_v<Reference<Iterator>>,
                  "Rhizome's algorithms may read an element twice, so they take no move iterators");
}

/// For a range that gets values of type `Result`.
template <class Iterator, class Result>
auto requireOutput() {
  static_assert(
      RandomAccess<Iterator>,
      "Rhizome's algorithms write through random-access iterators, not inserters: resize the container first");
  if constexpr (RandomAccess<Iterator>) {
    static_assert(std::is_lvalue_reference_v<Reference<Iterator>>,
                  "Rhizome's algorithms write only to real elements, which a vector<bool> or a computed view lacks");
    static_assert(!std::is_lvalue_reference_v<Reference<Iterator>> || std::is_assignable_v<Reference<Iterator>, Result>,
                  "the elements that the algorithm writes are const, or its results cannot be assigned to them");
  }
}

/// For a range whose elements are moved within it.
template <class Iterator>
auto requireMovable() {
  requireInput<Iterator>();
  if constexpr (RandomAccess<Iterator>) requireOutput<Iterator, Value<Iterator>>();
}

template <class Function, class... Arguments>
concept Callable = requires(Function& function) { function(std::declval<Arguments>()...); };

template <class Function, class... Arguments>
auto requireCall() {
  static_assert(Callable<Function, Arguments...>,
                "the algorithm's function cannot be called with the range's elements");
}

template <class Function, class... Arguments>
using Result = decltype(std::declval<Function&>()(std::declval<Arguments>()...));

template <class Function, class... Arguments>
auto requirePredicate() {
  static_assert(Callable<Function, Arguments...>,
                "the algorithm's predicate or comparison cannot be called with the range's elements");
  if constexpr (Callable<Function, Arguments...>)
    static_assert(std::is_constructible_v<bool, Result<Function, Arguments...>>,
                  "the algorithm's predicate or comparison does not return a bool");
}

/// For the operation of a reduction or scan, whose totals are of type `T`.
template <class Op, class T>
auto requireOperation() {
  static_assert(Callable<Op, T, T> || Callable<Op, T&, T&>,
                "the algorithm's operation cannot be called with two totals, which have the type of the initial value");
}

}  // namespace rhizome::detail
