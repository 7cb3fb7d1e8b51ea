// The functions that generated kernels call.
#pragma once

#include <bit>
#include <cstring>
#include <iterator>
#include <tuple>
#include <utility>

#include "objects.hpp"

namespace random_kernels {

inline std::uint64_t numberIn(char element) { return static_cast<unsigned char>(element); }
/// Its bits, so that even a value that was never sent converts without undefined behaviour.
inline std::uint64_t numberIn(float element) { return std::bit_cast<std::uint32_t>(element); }
inline std::uint64_t numberIn(std::uint64_t element) { return element; }
inline std::uint64_t numberIn(const Cell& element) { return element.value + std::uint64_t{element.hits} * 1000; }
inline std::uint64_t numberIn(const Link& element) { return element.value + *element.target; }

template <class T>
void assignByReference(T& to, T from) {
  to = from;
}

template <class T>
[[gnu::noinline]] void assignByPointer(T* to, T from) {
  *to = from;
}

template <class T>
T identity(T value) {
  return value;
}

template <class T>
T recurse(T value, long depth) {
  return depth <= 0 ? value : identity(recurse(value, depth - 1));
}

}  // namespace random_kernels
