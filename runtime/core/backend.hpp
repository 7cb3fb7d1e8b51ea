// What stands behind a `Device` handle: the host's cores, or one OpenCL device.
#pragma once

#include <utility>

#include "rhizome/device.hpp"

namespace rhizome::detail {

/// May be used from any thread.
class Backend {
 public:
  explicit Backend(DeviceInfo info) : info_(std::move(info)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const DeviceInfo& info() const noexcept { return info_; }

  /// Runs a range that is not empty, and fills in all of the `Stats` but `total`.
  virtual Stats run(const AnyKernel& kernel, const Range& range, const Options& options) = 0;

  /// The work-group size that `run` would use.
  virtual Extent groupFor(const AnyKernel& kernel, const Range& range) = 0;

 private:
  DeviceInfo info_;
};

}  // namespace rhizome::detail
