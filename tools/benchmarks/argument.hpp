// An argument of a hand-written kernel. nvcc reads this file too.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace rhizome::benchmark {

/// A scalar, or a buffer that is copied to the device, from it, or both.
struct Argument {
  const void* source = nullptr;
  void* destination = nullptr;
  std::size_t bytes = 0;
  std::uint64_t value = 0;  ///< A scalar's bytes.

  bool isScalar() const { return !source && !destination; }
};

template <class T>
Argument scalar(T value) {
  Argument argument{nullptr, nullptr, sizeof value, 0};
  static_assert(sizeof value <= sizeof argument.value);
  std::memcpy(&argument.value, &value, sizeof value);
  return argument;
}

template <class T>
Argument input(const std::vector<T>& values) {
  return {values.data(), nullptr, values.size() * sizeof(T), 0};
}

template <class T>
Argument output(std::vector<T>& values) {
  return {nullptr, values.data(), values.size() * sizeof(T), 0};
}

template <class T>
Argument inputAndOutput(std::vector<T>& values) {
  return {values.data(), values.data(), values.size() * sizeof(T), 0};
}

}  // namespace rhizome::benchmark
