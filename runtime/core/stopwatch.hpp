// Times the phases of a launch.
#pragma once

#include <chrono>
#include <utility>

#include "runtime/core/trace.hpp"

namespace rhizome::core {

class Stopwatch {
 public:
  /// The time since the previous lap, or since construction. A lap with a name shows in the trace.
  std::chrono::nanoseconds lap(const char* phase = nullptr) noexcept {
    const Instant start = std::exchange(last_, std::chrono::steady_clock::now());
    if (phase) tracePhase(phase, start, last_);
    return last_ - start;
  }

 private:
  Instant last_ = std::chrono::steady_clock::now();
};

}  // namespace rhizome::core
