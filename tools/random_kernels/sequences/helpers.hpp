// The functions that the kernels of a sequence call.
#pragma once

#include <bit>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace random_kernels {

template <class T>
void fold(std::uint64_t& hash, T number) {
  if constexpr (std::is_floating_point_v<T>)
    hash = hash * 31 + std::bit_cast<std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>(number);
  else
    hash = hash * 31 + number;
}

template <class T>
T numberFrom(std::uint64_t hash) {
  if constexpr (std::is_same_v<T, bool>) return hash % 3 == 0;
  return static_cast<T>(std::is_floating_point_v<T> ? hash % 1000 : hash);
}

/// Says what a device's `KernelFault` must say. Only the host's plain loops, the *reference*, throw it.
struct ExpectedFault : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <bool isReference, class Row>
auto& elementOf(Row& row, std::size_t index) {
  if constexpr (isReference)
    if (index >= row.size())
      throw ExpectedFault("index " + std::to_string(static_cast<long>(index)) + " is out of range for size " +
                          std::to_string(row.size()));
  return row[index];
}

template <bool isReference, class Pointer>
auto& objectOf(const Pointer& pointer) {
  if constexpr (isReference)
    if (!pointer) throw ExpectedFault("null");
  return *pointer;
}

}  // namespace random_kernels
