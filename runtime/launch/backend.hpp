// What stands behind a `Device` handle: the host's cores, or a device with memory of its own.
#pragma once

#include <utility>

#include "format/environment.hpp"
#include "rhizome/device.hpp"
#include "runtime/marshal/allocation_changes.hpp"

namespace rhizome::runtime {

class DeviceContext;

struct RunResult {
  Stats stats;  ///< All but `total`.
  Extent group = {1, 1, 1};
  AllocationChanges allocations = {};
  format::Environment environment = {};  ///< As the launch started from it.
};

}  // namespace rhizome::runtime

/// May be used from any thread.
class rhizome::detail::Backend {
 public:
  explicit Backend(DeviceInfo info) : info_(std::move(info)) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] const DeviceInfo& info() const noexcept { return info_; }

  /// Runs a range that is not empty, and updates the host's objects.
  virtual runtime::RunResult run(const AnyKernel& kernel, const Range& range, const Options& options) = 0;
  /// Null for the host, whose kernels work on the objects themselves.
  [[nodiscard]] virtual runtime::DeviceContext* context() { return nullptr; }

 private:
  DeviceInfo info_;
};
