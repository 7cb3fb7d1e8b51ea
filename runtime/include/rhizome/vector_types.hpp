// Short vectors with OpenCL's names, sizes and alignments: `float4`, `double3`, `int2` and so on.
// They are plain aggregates, translated like any other code, so host and device agree on every bit.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace rhizome {

template <class T, std::size_t N>
struct alignas(N * sizeof(T)) Vector {
  T lanes[N];

  constexpr T& operator[](std::size_t lane) { return lanes[lane]; }
  constexpr const T& operator[](std::size_t lane) const { return lanes[lane]; }
};

namespace detail {

/// Indexing a table of members needs no type punning, and on a device it is checked like any array.
template <class T, std::size_t N>
constexpr T Vector<T, N>::* namedLane(std::size_t lane) {
  using V = Vector<T, N>;
  using Members = T V::* [N];
  if constexpr (N == 2) {
    constexpr Members members = {&V::x, &V::y};
    return members[lane];
  } else if constexpr (N == 3) {
    constexpr Members members = {&V::x, &V::y, &V::z};
    return members[lane];
  } else {
    constexpr Members members = {&V::x, &V::y, &V::z, &V::w};
    return members[lane];
  }
}

}  // namespace detail

template <class T>
struct alignas(2 * sizeof(T)) Vector<T, 2> {
  T x, y;

  constexpr T& operator[](std::size_t lane) { return this->*detail::namedLane<T, 2>(lane); }
  constexpr const T& operator[](std::size_t lane) const { return this->*detail::namedLane<T, 2>(lane); }
};

template <class T>
struct alignas(4 * sizeof(T)) Vector<T, 3> {
  T x, y, z;

  constexpr T& operator[](std::size_t lane) { return this->*detail::namedLane<T, 3>(lane); }
  constexpr const T& operator[](std::size_t lane) const { return this->*detail::namedLane<T, 3>(lane); }
};

template <class T>
struct alignas(4 * sizeof(T)) Vector<T, 4> {
  T x, y, z, w;

  constexpr T& operator[](std::size_t lane) { return this->*detail::namedLane<T, 4>(lane); }
  constexpr const T& operator[](std::size_t lane) const { return this->*detail::namedLane<T, 4>(lane); }
};

using float2 = Vector<float, 2>;
using float3 = Vector<float, 3>;
using float4 = Vector<float, 4>;
using float8 = Vector<float, 8>;
using float16 = Vector<float, 16>;
using double2 = Vector<double, 2>;
using double3 = Vector<double, 3>;
using double4 = Vector<double, 4>;
using double8 = Vector<double, 8>;
using double16 = Vector<double, 16>;
using int2 = Vector<int, 2>;
using int3 = Vector<int, 3>;
using int4 = Vector<int, 4>;
using int8 = Vector<int, 8>;
using int16 = Vector<int, 16>;

namespace detail {

/// The vector whose lane `i` is `valueAt(i)`. It is unrolled, so that the lanes stay in registers.
template <class T, std::size_t N, class Function>
constexpr Vector<T, N> makeVector(Function valueAt) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return Vector<T, N>{static_cast<T>(valueAt(lane))...};
  }(std::make_index_sequence<N>());
}

}  // namespace detail

#define RHIZOME_VECTOR_OPERATOR(symbol)                                                        \
  template <class T, std::size_t N>                                                            \
  constexpr Vector<T, N> operator symbol(const Vector<T, N>& a, const Vector<T, N>& b) {       \
    return detail::makeVector<T, N>([&](std::size_t lane) { return a[lane] symbol b[lane]; }); \
  }                                                                                            \
  template <class T, std::size_t N>                                                            \
  constexpr Vector<T, N> operator symbol(const Vector<T, N>& a, std::type_identity_t<T> b) {   \
    return detail::makeVector<T, N>([&](std::size_t lane) { return a[lane] symbol b; });       \
  }                                                                                            \
  template <class T, std::size_t N>                                                            \
  constexpr Vector<T, N> operator symbol(std::type_identity_t<T> a, const Vector<T, N>& b) {   \
    return detail::makeVector<T, N>([&](std::size_t lane) { return a symbol b[lane]; });       \
  }                                                                                            \
  template <class T, std::size_t N>                                                            \
  constexpr Vector<T, N>& operator symbol##=(Vector<T, N>& a, const Vector<T, N>& b) {         \
    return a = a symbol b;                                                                     \
  }                                                                                            \
  template <class T, std::size_t N>                                                            \
  constexpr Vector<T, N>& operator symbol##=(Vector<T, N>& a, std::type_identity_t<T> b) {     \
    return a = a symbol b;                                                                     \
  }

RHIZOME_VECTOR_OPERATOR(+)
RHIZOME_VECTOR_OPERATOR(-)
RHIZOME_VECTOR_OPERATOR(*)
RHIZOME_VECTOR_OPERATOR(/)

#undef RHIZOME_VECTOR_OPERATOR

template <class T, std::size_t N>
constexpr Vector<T, N> operator-(const Vector<T, N>& a) {
  return detail::makeVector<T, N>([&](std::size_t lane) { return -a[lane]; });
}

/// True if every lane is equal.
template <class T, std::size_t N>
constexpr bool operator==(const Vector<T, N>& a, const Vector<T, N>& b) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return (... && (a[lane] == b[lane]));
  }(std::make_index_sequence<N>());
}

/// Summed from the first lane to the last.
template <class T, std::size_t N>
constexpr T dot(const Vector<T, N>& a, const Vector<T, N>& b) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return (... + (a[lane] * b[lane]));
  }(std::make_index_sequence<N>());
}

template <class T>
constexpr Vector<T, 3> cross(const Vector<T, 3>& a, const Vector<T, 3>& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// Of the first three lanes; the fourth is 0.
template <class T>
constexpr Vector<T, 4> cross(const Vector<T, 4>& a, const Vector<T, 4>& b) {
  const Vector<T, 3> product = cross(Vector<T, 3>{a.x, a.y, a.z}, Vector<T, 3>{b.x, b.y, b.z});
  return {product.x, product.y, product.z, 0};
}

template <std::floating_point T, std::size_t N>
T length(const Vector<T, N>& a) {
  return std::sqrt(dot(a, a));
}

template <std::floating_point T, std::size_t N>
T distance(const Vector<T, N>& a, const Vector<T, N>& b) {
  return length(a - b);
}

/// As in OpenCL, a zero vector stays zero.
template <std::floating_point T, std::size_t N>
Vector<T, N> normalize(const Vector<T, N>& a) {
  const T size = length(a);
  return size == 0 ? a : a / size;
}

}  // namespace rhizome
