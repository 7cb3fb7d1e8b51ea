// How fast each device has run one kernel, and so what share of the next launch it gets.
#pragma once

#include <chrono>
#include <span>
#include <vector>

#include "runtime/launch/geometry.hpp"

namespace rhizome::runtime::split {

class LoadBalancer {
 public:
  /// Starts from a guess by each device's size.
  explicit LoadBalancer(std::span<const DeviceInfo> devices);

  /// Where each device's share of `units` starts, and then where the last ends. If there are enough, each gets one, so
  /// that it goes on being measured.
  [[nodiscard]] std::vector<std::size_t> divide(std::size_t units) const;

  /// Boxes of groups for each device. A large range is dealt out in several rounds, since the cost of items often
  /// varies from one end to the other.
  [[nodiscard]] std::vector<std::vector<Wave>> deal(const Extent& groupCount) const;

  struct Timing {
    std::size_t items = 0;
    std::chrono::nanoseconds time{};
  };
  /// One for each device.
  void note(std::span<const Timing> timings);

 private:
  std::vector<double> speeds_;  ///< Relative to one another.
  std::size_t computeUnits_ = 0;
  bool isMeasured_ = false;
};

}  // namespace rhizome::runtime::split
