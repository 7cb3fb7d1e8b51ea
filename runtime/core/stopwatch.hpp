// Times the phases of a launch.
#pragma once

#include <chrono>
#include <utility>

namespace rhizome::core {

class Stopwatch {
 public:
  /// The time since the previous lap, or since construction.
  std::chrono::nanoseconds lap() {
    const auto start = std::exchange(last_, std::chrono::steady_clock::now());
    return last_ - start;
  }

 private:
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace rhizome::core
