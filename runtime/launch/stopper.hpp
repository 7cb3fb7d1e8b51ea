// Ends a running kernel when its launch is cancelled. No driver can abort one, so there are three means:
//
// - Long loops poll the device's `StopFlag`, which the host raises.
// - Where that does not work, they have a budget of turns. An attempt that uses it up is repeated with a larger one.
// - A large range goes in waves, between which the host can give up.
#pragma once

#include "runtime/launch/launch.hpp"

namespace rhizome::runtime {

/// It does nothing for a launch that cannot be cancelled.
class Stopper {
 public:
  Stopper(DeviceContext& device, Cancellation* cancellation) : device_(device), cancellation_(cancellation) {}

  /// Comes before each attempt, with the device's mutex held. Throws `Cancelled` if the first need not start.
  void prepare(const format::Code& code, PhaseTimer& timer);

  [[nodiscard]] bool hasBudget() const { return polls_ && !flag_; }
  [[nodiscard]] std::uint64_t mostTurns() const { return hasBudget() ? budget_ : UINT64_MAX; }
  [[nodiscard]] std::size_t mostGroupsPerWave(std::size_t groupItems) const;

  /// Waits for the wave that was just enqueued, and raises the flag when it is time.
  void await(CompiledKernel& kernel);
  [[nodiscard]] bool isDue() const { return cancellation_ && cancellation_->isDue(); }

  /// After an attempt: the message of the launch's `Cancelled`, or nothing if it has a result, has really failed, or
  /// should try again. `isWhole` says that every wave ran.
  [[nodiscard]] std::string verdict(const format::FaultRecord& record, bool isWhole,
                                    const LaunchRequest& request) const;
  /// After an attempt that used up its turns.
  void raiseBudget();

 private:
  DeviceContext& device_;
  Cancellation* cancellation_;
  bool hasStarted_ = false;
  bool polls_ = false;
  StopFlag* flag_ = nullptr;
  std::uint64_t budget_ = 1 << 16;
  std::chrono::nanoseconds longestWave_{};  ///< Of this attempt.
};

}  // namespace rhizome::runtime
