// What the algorithms ask of their arguments' types. The body of an algorithm stands under `if constexpr (fits<...>)`,
// so that the message of the first problem is the compiler's only one.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

namespace rhizome::detail {

template <class Iterator>
concept HasRandomAccessTag =
    std::derived_from<typename std::iterator_traits<Iterator>::iterator_category, std::random_access_iterator_tag>;

template <class Iterator>
inline constexpr bool isRandomAccess = std::random_access_iterator<Iterator> || HasRandomAccessTag<Iterator>;

template <class Iterator>
using Reference = decltype(*std::declval<Iterator&>());

template <class Iterator>
using Value = std::iter_value_t<Iterator>;

template <class Function, class... Arguments>
inline constexpr bool isCallable = requires(Function& function) { function(std::declval<Arguments>()...); };

struct NotCallable {
  void operator()(auto&&... /*arguments*/) const;
};

/// `void` if there is no such call.
template <class Function, class... Arguments>
using Result = decltype(std::declval<std::conditional_t<isCallable<Function, Arguments...>, Function, NotCallable>&>()(
    std::declval<Arguments>()...));

enum class Problem : std::uint8_t {
  None,
  NotRandomAccess,
  MoveIterator,
  Inserter,
  NoRealElements,
  NotAssignable,
  BadFunction,
  BadPredicate,
  BadOperation,
  NotConvertible,
  OrdersAddresses,  ///< Only STDPAR looks for this.
};

template <Problem problem>
void report() {
  using enum Problem;
  static_assert(problem != NotRandomAccess,
                "Rhizome's algorithms need random-access iterators, such as those of a vector, array, deque or span");
  static_assert(problem != MoveIterator,
                "Rhizome's algorithms may read an element twice, so they take no move iterators");
  static_assert(
      problem != Inserter,
      "Rhizome's algorithms write through random-access iterators, not inserters: resize the container first");
  static_assert(problem != NoRealElements,
                "Rhizome's algorithms write only to real elements, which a vector<bool> or a computed view lacks");
  static_assert(problem != NotAssignable,
                "the elements that the algorithm writes are const, or its results cannot be assigned to them");
  static_assert(problem != BadFunction, "the algorithm's function cannot be called with the range's elements");
  static_assert(
      problem != BadPredicate,
      "the algorithm's predicate or comparison cannot be called with the range's elements, or returns no bool");
  static_assert(problem != BadOperation,
                "the algorithm's operation cannot be called with two totals, which have the type of the initial value");
  static_assert(problem != NotConvertible,
                "the values that a scan combines do not convert to the type of its initial value");
}

constexpr Problem firstOf(std::initializer_list<Problem> problems) {
  for (const Problem problem : problems)
    if (problem != Problem::None) return problem;
  return Problem::None;
}

/// It names `report` but does not call it. The error then comes later, and the compiler still skips the algorithm's
/// body.
template <Problem... problems>
inline constexpr bool fits =
    (static_cast<void>(&report<firstOf({problems...})>), firstOf({problems...}) == Problem::None);

constexpr Problem unless(bool holds, Problem problem) { return holds ? Problem::None : problem; }

template <class Iterator>
inline constexpr Problem asInput =
    firstOf({unless(isRandomAccess<Iterator>, Problem::NotRandomAccess),
             unless(!std::is_rvalue_reference_v<Reference<Iterator>>, Problem::MoveIterator)});

/// For a range that gets values of type `Written`.
template <class Iterator, class Written>
inline constexpr Problem asOutput =
    firstOf({unless(isRandomAccess<Iterator>, Problem::Inserter),
             unless(std::is_lvalue_reference_v<Reference<Iterator>>, Problem::NoRealElements),
             unless(std::is_assignable_v<Reference<Iterator>, Written>, Problem::NotAssignable)});

/// For a range whose elements are moved within it.
template <class Iterator>
inline constexpr Problem asMovable = firstOf({asInput<Iterator>, asOutput<Iterator, Value<Iterator>>});

template <class Function, class... Arguments>
inline constexpr Problem asFunction = unless(isCallable<Function, Arguments...>, Problem::BadFunction);

template <class Function, class... Arguments>
inline constexpr Problem asPredicate =
    unless(std::is_constructible_v<bool, Result<Function, Arguments...>>, Problem::BadPredicate);

/// For the operation of a reduction or scan, whose totals are of type `T`.
template <class Op, class T>
inline constexpr Problem asOperation = unless(isCallable<Op, T, T> || isCallable<Op, T&, T&>, Problem::BadOperation);

template <class Operand, class T>
inline constexpr Problem asOperand = unless(std::is_convertible_v<Operand, T>, Problem::NotConvertible);

}  // namespace rhizome::detail
