// What stands behind a `Device` handle: the host's cores, or one OpenCL device.
#pragma once

#include <utility>

#include "rhizome/device.hpp"
#include "runtime/graph/turnover.hpp"

namespace rhizome::detail {

struct Launched {
  Stats stats;  ///< All but `total`.
  Extent group = {1, 1, 1};
  graph::Turnover turnover = {};
};

/// May be used from any thread.
class Backend {
 public:
  explicit Backend(DeviceInfo info) : info_(std::move(info)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  const DeviceInfo& info() const noexcept { return info_; }

  /// Runs a range that is not empty.
  virtual Launched run(const AnyKernel& kernel, const Range& range, const Options& options) = 0;

 private:
  DeviceInfo info_;
};

}  // namespace rhizome::detail
