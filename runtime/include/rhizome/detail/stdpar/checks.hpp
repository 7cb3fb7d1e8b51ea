// What Rhizome's algorithms refuse with a compile error must only keep a standard one on the host. So must anything
// that they would take in another sense. Each `check` has an algorithm's parameters, and its result type is the
// verdict.
#pragma once

#include "rhizome/detail/stdpar/arguments.hpp"
#include "rhizome/detail/steps.hpp"

namespace rhizome::detail::stdpar::checks {

template <Problem... problems>
using Verdict = std::integral_constant<Problem, firstOf({problems...})>;

template <class Op>
inline constexpr bool isStandardOrder = false;
template <class T>
inline constexpr bool isStandardOrder<std::less<T>> = true;
template <class T>
inline constexpr bool isStandardOrder<std::greater<T>> = true;
template <>
inline constexpr bool isStandardOrder<std::ranges::less> = true;
template <>
inline constexpr bool isStandardOrder<std::ranges::greater> = true;

template <class T>
concept AnyPointer = std::is_pointer_v<T> || requires(const T& owner) { owner.get() == nullptr, owner.operator->(); };

template <class Less, class Left, class Right = Left>
inline constexpr Problem asComparison =
    firstOf({asPredicate<Less, Element<Left>, Element<Right>>,
             unless(!isStandardOrder<Less> || !AnyPointer<Value<Left>>, Problem::OrdersAddresses)});

/// Rhizome converts each element to the type `T` of the totals first. A set of overloads might treat it otherwise.
template <class Op, class T, class Operand>
concept TakesConverted = std::same_as<std::remove_cvref_t<Operand>, T> || !std::is_class_v<Op> ||
                         requires { &Op::operator(); } || requires { &Op::template operator()<T, T>; };

template <class Op, class T, class Operand>
consteval Problem asFold(bool takesPairs) {
  if constexpr (!std::is_move_assignable_v<T> || alignof(T) > Steps::alignment || asOperation<Op, T> != Problem::None)
    return Problem::BadOperation;
  else if constexpr (std::is_convertible_v<Operand, T>)
    return unless(TakesConverted<Op, T, Operand>, Problem::BadOperation);
  else
    return takesPairs ? asFunction<Op, Operand, Operand> : Problem::NotConvertible;
}

template <class In, class Out, class T, class Op, class Fn = std::identity>
using Scan = Verdict<asInput<In>, asFunction<Fn, Element<In>>, asOutput<Out, const T&>,
                     asFold<Op, T, Result<Fn, Element<In>>>(/*takesPairs=*/false)>;

struct Visit {
  template <class In, class Fn>
  static auto check(In, auto lastOrSize, Fn)
      -> Verdict<asInput<In>, asFunction<Fn, Element<In>>,
                 unless(!std::same_as<Reference<In>, std::vector<bool>::reference>, Problem::NoRealElements)>;
};

struct Mapping {
  template <class In, class Out, class Fn>
  static auto check(In, In, Out, Fn)
      -> Verdict<asInput<In>, asFunction<Fn, Element<In>>, asOutput<Out, Result<Fn, Element<In>>>>;
  template <class In, class Other, class Out, class Fn>
  static auto check(In, In, Other, Out, Fn)
      -> Verdict<asInput<In>, asInput<Other>, asFunction<Fn, Element<In>, Element<Other>>,
                 asOutput<Out, Result<Fn, Element<In>, Element<Other>>>>;
};

struct Assignment {
  template <class Out, class T>
  static auto check(Out, Out, T) -> Verdict<asOutput<Out, const T&>>;
  template <class Out, class Test, class T>
  static auto check(Out, Out, Test, T) -> Verdict<asOutput<Out, const T&>, asPredicate<Test, Element<Out>>>;
};

struct Copying {
  template <class In, class Out>
  static auto check(In, In, Out) -> Verdict<asInput<In>, asOutput<Out, Element<In>>>;
  template <class In, class Out, class Test>
  static auto check(In, In, Out, Test)
      -> Verdict<asInput<In>, asOutput<Out, Element<In>>, asPredicate<Test, Element<In>>>;
};

struct Differences {
  template <class In, class Out, class Op>
  static auto check(In, In, Out, Op)
      -> Verdict<asInput<In>, asFunction<Op, Element<In>, Element<In>>, asOutput<Out, Element<In>>>;
};

struct Reduction {
  template <class In, class T, class Op>
  static auto check(In, In, T, Op) -> Verdict<asInput<In>, asFold<Op, T, Element<In>>(true)>;
  template <class In, class T, class Op, class Fn>
  static auto check(In, In, T, Op, Fn)
      -> Verdict<asInput<In>, asFunction<Fn, Element<In>>, asFold<Op, T, Result<Fn, Element<In>>>(true)>;
  template <class In, class Other, class T, class Op, class Fn>
  static auto check(In, In, Other, T, Op, Fn)
      -> Verdict<asInput<In>, asInput<Other>, asFunction<Fn, Element<In>, Element<Other>>,
                 asFold<Op, T, Result<Fn, Element<In>, Element<Other>>>(true)>;
};

struct Search {
  template <class In, class Test>
  static auto check(In, In, Test) -> Verdict<asInput<In>, asPredicate<Test, Element<In>>>;
};

struct SearchForValue {
  template <class In, class T>
  static auto check(In, In, T) -> Verdict<asInput<In>, asPredicate<std::equal_to<>, const Value<In>&, const T&>>;
};

struct Equality {
  template <class In, class Other, class Test>
  static auto check(In, In, Other, Test)
      -> Verdict<asInput<In>, asInput<Other>, asPredicate<Test, Element<In>, Element<Other>>>;
  template <class In, class Other, class Test>
  static auto check(In, In, Other, Other, Test)
      -> Verdict<asInput<In>, asInput<Other>, asPredicate<Test, Element<In>, Element<Other>>>;
};

struct Comparison {
  template <class In, class Less>
  static auto check(In, In, Less) -> Verdict<asInput<In>, asComparison<Less, In>>;
};

struct InitFirstScan {
  template <class In, class Out, class T, class Op, class Fn = std::identity>
  static auto check(In, In, Out, T, Op, Fn = {}) -> Scan<In, Out, T, Op, Fn>;
};

struct InitLastScan {
  template <class In, class Out, class Op>
  static auto check(In, In, Out, Op) -> Scan<In, Out, Value<In>, Op>;
  template <class In, class Out, class Op, class T>
  static auto check(In, In, Out, Op, T) -> Scan<In, Out, T, Op>;
};

struct MappedScan {
  template <class In, class Out, class Op, class Fn>
  static auto check(In, In, Out, Op, Fn) -> Scan<In, Out, std::remove_cvref_t<Result<Fn, Element<In>>>, Op, Fn>;
  template <class In, class Out, class Op, class Fn, class T>
  static auto check(In, In, Out, Op, Fn, T) -> Scan<In, Out, T, Op, Fn>;
};

struct Selection {
  template <class Out>
  static auto check(Out, Out) -> Verdict<asMovable<Out>>;
  template <class Out, class Test>
  static auto check(Out, Out, Test) -> Verdict<asMovable<Out>, asPredicate<Test, Element<Out>>>;
};

struct Rearrangement {
  template <class Out, class Less>
  static auto check(Out, Out, Less) -> Verdict<asMovable<Out>, asComparison<Less, Out>>;
};

struct Merging {
  template <class In, class Other, class Out, class Less>
  static auto check(In, In, Other, Other, Out, Less)
      -> Verdict<asInput<In>, asInput<Other>, asComparison<Less, Other, In>, asOutput<Out, Element<In>>,
                 asOutput<Out, Element<Other>>>;
};

}  // namespace rhizome::detail::stdpar::checks
