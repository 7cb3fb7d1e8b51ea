// The peer: a kernel written by hand in OpenCL C, launched the plain way on the device that Rhizome uses, and in
// Rhizome's floating-point mode (no contraction, correctly rounded division).
#pragma once

#include <cstddef>
#include <initializer_list>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

#include "tools/benchmarks/benchmark.hpp"

namespace rhizome::benchmark {

/// A scalar, or a buffer that is copied to the device, from it, or both.
struct Argument {
  const void* source = nullptr;
  void* destination = nullptr;
  std::size_t bytes = 0;
  bool isBuffer = true;
};

template <class T>
Argument scalar(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>);
  return {.source = &value, .bytes = sizeof value, .isBuffer = false};
}

template <class T>
Argument input(const std::vector<T>& values) {
  return {.source = values.data(), .bytes = values.size() * sizeof(T)};
}

template <class T>
Argument output(std::vector<T>& values) {
  return {.destination = values.data(), .bytes = values.size() * sizeof(T)};
}

class HandWritten {
 public:
  /// `source` defines a kernel named `run`.
  HandWritten(const Device& device, const std::string& source);
  ~HandWritten();

  /// Uploads, runs and downloads. `range` must name its group. The first call's buffers serve the later ones.
  Timing run(const Range& range, std::initializer_list<Argument> arguments);

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace rhizome::benchmark
