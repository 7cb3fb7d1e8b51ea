// Lets a class say which elements lie behind its raw pointers.
#pragma once

#include <cstddef>
#include <span>
#include <tuple>
#include <type_traits>

namespace Eigen {  // NOLINT(readability-identifier-naming)
template <class Derived>
class PlainObjectBase;
template <class Derived, int level>
class MapBase;
}  // namespace Eigen

namespace rhizome {

/// Specialize it, fully or partially, for a class that knows its arrays better than their allocations tell. `of`
/// returns one span or a tuple of them. It runs on the host, and only Rhizome calls it.
///
///     template <>
///     struct rhizome::Arrays<Buffer> {
///       static auto of(const Buffer& buffer) { return std::tuple(std::span(buffer.data(), buffer.size())); }
///     };
template <class T>
struct Arrays;

/// Eigen may align a dynamic matrix by hand, which leaves stray bytes around the elements in their allocation.
template <class Derived>
struct Arrays<Eigen::PlainObjectBase<Derived>> {
  static auto of(const Eigen::PlainObjectBase<Derived>& matrix) {
    return std::span(matrix.data(), static_cast<std::size_t>(matrix.size()));
  }
};

/// A `Map`, a `Ref` or a block, from its first element to its last.
template <class Derived>
struct Arrays<Eigen::MapBase<Derived, 0>> {
  static auto of(const Eigen::MapBase<Derived, 0>& map) {
    const auto last = (map.outerSize() - 1) * map.outerStride() + (map.innerSize() - 1) * map.innerStride();
    return std::span(map.data(), map.size() == 0 ? 0 : static_cast<std::size_t>(last) + 1);
  }
};

namespace detail {

template <class Result>
inline constexpr bool isSpan = false;
template <class Element, std::size_t extent>
inline constexpr bool isSpan<std::span<Element, extent>> = true;

template <class Result>
inline constexpr bool isTupleOfSpans = false;
template <class... Parts>
inline constexpr bool isTupleOfSpans<std::tuple<Parts...>> = (isSpan<std::remove_cvref_t<Parts>> && ...);

/// A `format::ListArrays`. The translator instantiates it for each class that has a specialization.
template <class T>
void listArrays(const void* object, void* context, void (*add)(void* context, const void* data, std::size_t bytes)) {
  const T& owner = *static_cast<const T*>(object);
  constexpr bool isCallable = requires { Arrays<T>::of(owner); };
  static_assert(isCallable, "rhizome::Arrays<T> needs a public static function 'of(const T&)'");
  if constexpr (isCallable) {
    using Result = decltype(Arrays<T>::of(owner));
    using Spans = std::remove_cvref_t<Result>;
    constexpr bool takesCopy = requires { static_cast<Result (*)(T)>(&Arrays<T>::of); };
    static_assert(!takesCopy, "rhizome::Arrays<T>::of must take a 'const T&': a copy has other arrays");
    constexpr bool returnsSpans = isSpan<Spans> || isTupleOfSpans<Spans>;
    static_assert(returnsSpans, "rhizome::Arrays<T>::of must return a std::span, or a std::tuple of them");
    const auto addAll = [&](const auto&... spans) {
      (add(context, const_cast<const void*>(static_cast<const volatile void*>(spans.data())), spans.size_bytes()), ...);
    };
    if constexpr (isSpan<Spans>)
      addAll(Arrays<T>::of(owner));
    else if constexpr (returnsSpans)
      std::apply(addAll, Arrays<T>::of(owner));
  }
}

}  // namespace detail
}  // namespace rhizome
