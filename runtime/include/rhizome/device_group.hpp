// Several OpenCL devices that share each launch.
#pragma once

#include <initializer_list>
#include <memory>
#include <vector>

#include "rhizome/detail/verification.hpp"
#include "rhizome/device.hpp"

namespace rhizome {

/// Each device runs some of the work-groups, in proportion to how fast it has run that kernel before. Ids stay global.
/// One device does not see another's writes. Atomic additions whose result is unused are summed, and any other sharing
/// is a `GraphError`. If a launch throws, the host's objects are unchanged. A cheap, copyable, thread-safe handle.
class DeviceGroup {
 public:
  /// Throws `DeviceError` if there are none, or if the host is among several.
  explicit DeviceGroup(std::vector<Device> devices);
  DeviceGroup(std::initializer_list<Device> devices) : DeviceGroup(std::vector(devices)) {}

  const std::vector<Device>& devices() const noexcept;
  /// The fraction of the last launch that each device ran.
  std::vector<double> shares() const;

  /// Every device gets all that the kernel reaches.
  template <class Kernel>
  Stats run(Kernel&& kernel, const Range& range = 1, const Options& options = {}) const {
    return launch(detail::anyKernel(std::addressof(kernel)), range, options);
  }

  /// A device gets only its own kernels and what they reach, in pieces if they do not fit at once.
  template <class Kernels>
  Stats runEach(Kernels&& kernels, const Options& options = {}) const {
    detail::Batch batch(kernels);
    return launchEach(batch.any(), options);
  }

 private:
  friend class detail::VerifyTarget;
  struct State;

  Stats launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) const;
  Stats launchEach(const detail::AnyBatch& batch, const Options& options) const;
  Report verify(const detail::Verification& call) const;

  std::shared_ptr<State> state_;
};

}  // namespace rhizome
