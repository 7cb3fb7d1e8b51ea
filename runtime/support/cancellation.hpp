// Says when a launch must end, by its `Options::timeout` and `Options::stop`.
#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "rhizome/options.hpp"

namespace rhizome::runtime {

/// Asks `isOver` until it says yes, at least once a millisecond.
void pollUntil(const std::function<bool()>& isOver);

/// Its const members may be called from any thread.
class Cancellation {
 public:
  using Clock = std::chrono::steady_clock;

  /// Starts the clock. `isRequested`, if given, takes the place of the stop token.
  Cancellation(const Options& options, std::string_view kernel, std::function<bool()> isRequested = {});

  /// For a launch with neither a timeout nor a token.
  static const Cancellation& never();

  [[nodiscard]] bool isPossible() const { return hasTimeout() || isRequested_; }
  [[nodiscard]] Cancellation* ifPossible() { return isPossible() ? this : nullptr; }
  /// Once it is true it stays so.
  [[nodiscard]] bool isDue() const;

  [[nodiscard]] std::chrono::nanoseconds elapsed() const;
  [[nodiscard]] std::chrono::nanoseconds timeLeft() const;
  /// Takes `time` off what has elapsed.
  void postpone(std::chrono::nanoseconds time) { start_ += time; }
  /// Calls `build`, and takes its time off every launch under way, since others may be waiting for its device.
  static void whilePaused(const std::function<void()>& build);

  /// Once it is due: "the launch was stopped by ...".
  [[nodiscard]] std::string reason() const;
  /// The same with the kernel's name.
  [[nodiscard]] std::string message() const;
  /// Throws `Cancelled` if it is due.
  void check() const;
  /// Takes a mutex, or throws `Cancelled` if it falls due while another thread holds that.
  void lock(std::unique_lock<std::mutex>& lock) const;

 private:
  enum class Cause : std::uint8_t { None, Timeout, Token };

  [[nodiscard]] bool hasTimeout() const { return timeout_ != std::chrono::nanoseconds::max(); }

  std::string_view kernel_;
  std::chrono::nanoseconds timeout_;
  std::function<bool()> isRequested_;
  Clock::time_point start_;  ///< Less what all had been postponed by then.
  mutable std::atomic<Cause> cause_ = Cause::None;
};

}  // namespace rhizome::runtime
