// Divides the time of one call among the phases of `Stats`, and shows them in the trace.
#pragma once

#include <array>
#include <utility>

#include "runtime/support/trace.hpp"

namespace rhizome::runtime {

enum class Phase : std::uint8_t { Build, Serialize, Upload, Download, Deserialize, Execute, Waiting };

class PhaseTimer {
 public:
  explicit PhaseTimer(Phase first = Phase::Serialize) : phase_(first) {}

  [[nodiscard]] Phase phase() const { return phase_; }

  /// Ends the current phase, and returns it.
  Phase enter(Phase next) noexcept {
    static constexpr std::array names{"build", "serialize", "upload", "download", "deserialize", "execute"};
    // `Stats::execute` is by the device's clock, so the host's time for it shows only in the trace.
    static constexpr std::array totals{&Stats::build, &Stats::serialize, &Stats::upload, &Stats::download,
                                       &Stats::deserialize};
    if (next == phase_) return next;
    const Instant start = std::exchange(start_, std::chrono::steady_clock::now());
    const auto index = static_cast<std::size_t>(phase_);
    if (index < names.size()) tracePhase(names[index], start, start_);
    if (index < totals.size()) stats.*totals[index] += start_ - start;
    return std::exchange(phase_, next);
  }

  [[nodiscard]] Stats finish() noexcept {
    enter(Phase::Waiting);
    return stats;
  }

  Stats stats;

 private:
  Phase phase_;
  Instant start_ = std::chrono::steady_clock::now();
};

/// Calls `action` as a phase of the trace, and returns how long it took.
template <class Action>
std::chrono::nanoseconds timePhase(const char* name, Action action) {
  const Instant start = std::chrono::steady_clock::now();
  action();
  const Instant end = std::chrono::steady_clock::now();
  tracePhase(name, start, end);
  return end - start;
}

}  // namespace rhizome::runtime
