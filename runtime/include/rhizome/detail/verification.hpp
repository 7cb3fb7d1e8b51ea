// The arguments of `verify` and `verifyEach`, with their types erased.
#pragma once

#include <concepts>
#include <functional>
#include <optional>

#include "rhizome/device.hpp"
#include "rhizome/report.hpp"

namespace rhizome {

class DeviceGroup;

namespace detail {

class Ranks;

struct Verification {
  AnyKernel kernel;
  Range range;
  Tolerance tolerance;
  Options options;
  std::optional<AnyBatch> batch = {};  ///< For `verifyEach`, whose `kernel` and `range` are this batch's.
};

/// What `verify` checks: a `Device`, a `DeviceGroup` or a `Cluster`. The conversions are implicit.
class VerifyTarget {
 public:
  VerifyTarget(const Device& device) : device_(device) {}
  template <std::convertible_to<const Device&> Wrapper>
  VerifyTarget(Wrapper&& wrapper) : device_(static_cast<const Device&>(std::forward<Wrapper>(wrapper))) {}
  VerifyTarget(const DeviceGroup& group) : group_(&group) {}
  VerifyTarget(Ranks& cluster) : ranks_(&cluster) {}

  /// On a cluster only rank 0 calls `describe`, and every rank gets its error.
  Report verify(const Root& kernel, const std::function<Verification()>& describe) const;

 private:
  std::optional<Device> device_;
  const DeviceGroup* group_ = nullptr;
  Ranks* ranks_ = nullptr;
};

}  // namespace detail
}  // namespace rhizome
