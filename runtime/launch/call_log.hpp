// Tells the log and the trace of each launch, push and pull.
#pragma once

#include <exception>
#include <string>

#include "rhizome/detail/roots.hpp"
#include "rhizome/range.hpp"
#include "runtime/launch/backend.hpp"
#include "runtime/launch/last_throw.hpp"
#include "runtime/support/trace.hpp"

namespace rhizome::runtime {

/// The host can run a kernel that was never translated, which has no name.
std::string_view nameOfKernel(const detail::Root& kernel);

class CallLog {
 public:
  CallLog(const std::string& device, const detail::Root& kernel, const Range& range)
      : device_(device), kernel_(&kernel), range_(&range) {
    LastThrow::clear();
  }
  CallLog(const std::string& device, const char* call) : device_(device), call_(call) {}

  /// Whether calls are logged or traced.
  static bool isOn();

  /// Returns the `Stats` of `action`, with their total.
  template <class Action>
  Stats record(Action action) const {
    writeStart();
    try {
      Stats stats = action();
      const Instant end = std::chrono::steady_clock::now();
      setTotal(stats, end - start_);
      write(end, &stats, "");
      return stats;
    } catch (const std::exception& error) {
      write(std::chrono::steady_clock::now(), nullptr, error.what());
      throw;
    } catch (...) {
      write(std::chrono::steady_clock::now(), nullptr, "the kernel threw");
      throw;
    }
  }

  /// The same for an action that returns a `RunResult`.
  template <class Action>
  RunResult recordRun(Action action) const {
    RunResult result;
    const Stats stats = record([&] { return (result = action()).stats; });
    result.stats = stats;
    return result;
  }

 private:
  static void setTotal(Stats& stats, std::chrono::nanoseconds total);
  /// Only for a launch, which may never end.
  void writeStart() const;
  void write(Instant end, const Stats* stats, const char* failure) const noexcept;
  [[nodiscard]] std::string title() const;

  const std::string& device_;
  const detail::Root* kernel_ = nullptr;
  const Range* range_ = nullptr;
  const char* call_ = nullptr;
  Instant start_ = std::chrono::steady_clock::now();
};

}  // namespace rhizome::runtime
