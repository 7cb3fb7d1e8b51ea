// Tells the user why a launch is silent, once the driver has spent two seconds on one kernel.
#pragma once

#include <chrono>
#include <functional>
#include <string>

namespace rhizome::runtime::opencl {

/// Logs at most one line. A driver may build a kernel in several steps, and their times add up.
class BuildNotice {
 public:
  BuildNotice(std::string kernel, std::string device) : kernel_(std::move(kernel)), device_(std::move(device)) {}

  /// The line comes while `step` runs. Steps must not overlap.
  void during(const std::function<void()>& step);

 private:
  std::string kernel_;
  std::string device_;
  std::chrono::nanoseconds timeLeft_ = std::chrono::seconds(2);
  bool hasLogged_ = false;
};

}  // namespace rhizome::runtime::opencl
