// How a closure, or any other function object, is called as a kernel: which global ids it takes, and as what types.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "rhizome/work_item.hpp"

namespace rhizome::detail {

template <class T>
concept Runnable = requires(T& kernel) { kernel.gpuMethod(); };

/// Stands for a value that is not a constant, so that braces refuse to narrow it.
template <class Number>
Number anyValue();

inline constexpr std::size_t notCallable = 4;

/// A function that can be called in several ways gets the fewest ids, but one rather than none. The other ways are not
/// tried, since that would compile the body of a variadic lambda for each.
template <class Function>
consteval std::size_t countIds() {
  using Id = std::size_t;
  if constexpr (std::is_invocable_v<Function&, Id>)
    return 1;
  else if constexpr (std::is_invocable_v<Function&, Id, Id>)
    return 2;
  else if constexpr (std::is_invocable_v<Function&, Id, Id, Id>)
    return 3;
  else
    return std::is_invocable_v<Function&> ? 0 : notCallable;
}

/// A function object that takes no parameter or one to three global ids, and has no `gpuMethod`.
template <class T>
concept FunctionKernel = std::is_object_v<std::remove_reference_t<T>> && !Runnable<std::remove_cvref_t<T>> &&
                         (countIds<std::remove_reference_t<T>>() != notCallable);

/// Parameter `Position` of `Count` holds every `Number`. Braces never deduce `auto`, so such a parameter fails too.
template <class Function, std::size_t Count, std::size_t Position, class Number>
concept Holds = (Count == 1 && requires(Function& call) { call({anyValue<Number>()}); }) ||
                (Count == 2 && Position == 0 && requires(Function& call) { call({anyValue<Number>()}, 0UL); }) ||
                (Count == 2 && Position == 1 && requires(Function& call) { call(0UL, {anyValue<Number>()}); }) ||
                (Count == 3 && Position == 0 && requires(Function& call) { call({anyValue<Number>()}, 0UL, 0UL); }) ||
                (Count == 3 && Position == 1 && requires(Function& call) { call(0UL, {anyValue<Number>()}, 0UL); }) ||
                (Count == 3 && Position == 2 && requires(Function& call) { call(0UL, 0UL, {anyValue<Number>()}); });

template <class Function, std::size_t Count, std::size_t Position, class Number, class... Narrower>
consteval auto widestHeld() {
  if constexpr (Holds<Function, Count, Position, Number>)
    return Number{};
  else if constexpr (sizeof...(Narrower) != 0)
    return widestHeld<Function, Count, Position, Narrower...>();
  else
    return std::size_t{};
}

/// What id number `Position` is passed as: a type with the parameter's range, or `std::size_t` for `auto`.
template <class Function, std::size_t Position>
using IdType =
    decltype(widestHeld<Function, countIds<Function>(), Position, std::size_t, std::int64_t, std::uint32_t,
                        std::int32_t, std::uint16_t, std::int16_t, std::uint8_t, std::int8_t, bool, double, float>());

template <class Function, unsigned Position>
IdType<Function, Position> idFor() noexcept {
  return static_cast<IdType<Function, Position>>(globalId(Position));
}

}  // namespace rhizome::detail
