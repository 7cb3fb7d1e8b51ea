// What becomes of a standard algorithm's arguments on each side, and which of them rule out a device.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <functional>

#include "rhizome/detail/algorithm/requirements.hpp"
#include "rhizome/detail/algorithm/views.hpp"
#include "rhizome/detail/stdpar/overloads.hpp"

namespace rhizome::detail::stdpar {

template <class Argument>
inline constexpr bool isIterator = true;
template <class Callable>
inline constexpr bool isIterator<Function<Callable>> = false;
template <class Type>
inline constexpr bool isIterator<Operand<Type>> = false;

template <class Argument>
auto&& forHost(Argument& marked) {
  if constexpr (isIterator<Argument>)
    return std::move(marked);
  else
    return std::move(marked.argument);
}

template <class Argument>
using Unmarked = std::decay_t<decltype(stdpar::forHost(std::declval<Argument&>()))>;

/// The host's threads each have their own copy of a function object, whereas work-items would share one. So one that
/// may change itself is copied for each call.
template <class Callable>
struct Unshared {
  Callable function;

  template <class... Elements>
    requires isCallable<const Callable, Elements...>
  decltype(auto) operator()(Elements&&... elements) const {
    return function(std::forward<Elements>(elements)...);
  }

  template <class... Elements>
    requires(!isCallable<const Callable, Elements...> && isCallable<Callable, Elements...>)
  auto operator()(Elements&&... elements) const {
    Callable copy = function;
    return copy(std::forward<Elements>(elements)...);
  }
};

/// Leaves the argument as it is, since the host may yet need it.
template <class Argument>
decltype(auto) forDevice(const Argument& marked) {
  if constexpr (isIterator<Argument>)
    return (marked);
  else
    return std::as_const(marked.argument);
}
template <class Callable>
  requires(std::is_class_v<Callable> && !std::is_empty_v<Callable>)
Unshared<Callable> forDevice(const Function<Callable>& marked) {
  return {marked.argument};
}

template <class Iterator>
concept Indexable =
    isRandomAccess<Iterator> && requires(const Iterator& one, std::iter_difference_t<Iterator> distance) {
      { one + distance } -> std::convertible_to<Iterator>;
      static_cast<std::size_t>(one - one);
      static_cast<bool>(one < one);
      *one;
    };

template <class Argument>
inline constexpr bool isUsable = Indexable<Argument>;
template <class Argument>
  requires(!isIterator<Argument>)
inline constexpr bool isUsable<Argument> =
    std::is_copy_constructible_v<std::decay_t<decltype(std::declval<Argument>().argument)>>;

/// What a kernel's function gets for an element.
template <class Iterator>
using Element = decltype(detail::viewOf(std::declval<Iterator>(), 0)(0));

/// An iterator that gives references into itself must be known for one, or a kernel's references would dangle. And one
/// that is taken for one must be, or its elements would lose their addresses. Its range must not be empty.
template <class Argument>
bool isUnderstood(const Argument& argument) {
  if constexpr (isIterator<Argument> && !std::contiguous_iterator<Argument>) {
    if constexpr (isReverseIterator<Argument> || TransformIterator<Argument>) {
      return true;
    } else if constexpr (std::is_lvalue_reference_v<Reference<Argument>>) {
      const auto start = reinterpret_cast<std::uintptr_t>(std::addressof(argument));
      const auto element = reinterpret_cast<std::uintptr_t>(std::addressof(*argument));
      return (element - start < sizeof argument) == CountingIterator<Argument>;
    }
  }
  return true;
}

template <class Argument>
std::uintptr_t functionAddressOf(const Argument& /*argument*/) {
  return 0;
}
template <class Callable>
std::uintptr_t functionAddressOf(const Function<Callable*>& marked) {
  return std::bit_cast<std::uintptr_t>(marked.argument);
}

template <class Iterator>
std::size_t lengthOfCall(const Iterator& first, const Iterator& last, const auto&... /*rest*/) {
  return static_cast<std::size_t>(last - first);
}
template <class Iterator, class Size>
std::size_t lengthOfCall(const Iterator& /*first*/, const Operand<Size>& size, const auto&... /*rest*/) {
  return size.argument > 0 ? static_cast<std::size_t>(size.argument) : 0;
}

}  // namespace rhizome::detail::stdpar
