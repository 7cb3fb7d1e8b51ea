// Choosing a device and launching kernels on it. After a launch the host objects are as if the host had run
// `gpuMethod`; if a launch on OpenCL throws, they are unchanged.
#pragma once

#include <future>
#include <memory>
#include <optional>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "rhizome/detail/launch.hpp"
#include "rhizome/device_info.hpp"
#include "rhizome/options.hpp"
#include "rhizome/range.hpp"
#include "rhizome/stats.hpp"

namespace rhizome {

namespace detail {

class Backend;

std::string_view openclSource(const AnyKernel& kernel);
std::vector<std::string_view> openclVersions(const AnyKernel& kernel);

}  // namespace detail

/// A cheap, copyable, thread-safe handle.
class Device {
 public:
  /// GPUs first, then by compute units times clock. RHIZOME_DEVICE, or OPENCL_PLATFORM and OPENCL_DEVICE, override
  /// the choice. With no OpenCL device and no override it is the host, with a logged warning.
  static Device best();
  /// Takes "gpu", "cpu", "accelerator", "host", "PLATFORM:DEVICE" indices, or part of a name, in any letter case.
  /// It never falls back: the `DeviceError` lists the devices that there are.
  static Device open(std::string_view selector);
  /// No OpenCL: the host-compiled `gpuMethod` on all cores.
  static Device host();

  const DeviceInfo& info() const noexcept;

  /// Calls `gpuMethod` once for each item of `range`, all on the one object. A closure or another function object is
  /// called itself, with no argument or with one global id for each dimension.
  template <class Kernel>
  Stats run(Kernel&& kernel, const Range& range = 1, const Options& options = {}) const {
    return launch(detail::anyKernel(std::addressof(kernel)), range, options);
  }

  /// Runs one work-item for each element of a range of kernels, or of raw or smart pointers to them. If they do not
  /// fit the device at once they run in pieces, under the rules of a `DeviceGroup`.
  template <class Kernels>
  Stats runEach(Kernels&& kernels, const Options& options = {}) const {
    detail::Batch batch(kernels);
    return launchEach(batch.any(), options);
  }

  /// `run` without waiting. The objects are the launch's until the future is ready; a temporary kernel is kept alive.
  /// The future holds any error, and its destructor waits.
  template <class Kernel>
  [[nodiscard]] std::future<Stats> runAsync(Kernel&& kernel, const Range& range = 1,
                                            const Options& options = {}) const {
    const auto held = std::make_shared<std::tuple<Kernel>>(std::forward<Kernel>(kernel));
    return launchAsync(detail::anyKernel(std::addressof(std::get<0>(*held))), held, range, options);
  }

  /// Starts the driver's build in the background, so that the first launch need not wait for it. Only the kernel's type
  /// matters. With the launch's range and options, it builds no more than that launch needs.
  template <class Kernel>
  void prepare(Kernel&& kernel) const {
    startBuild(detail::anyKernel(std::addressof(kernel)), std::nullopt, {});
  }
  template <class Kernel>
  void prepare(Kernel&& kernel, const Range& range, const Options& options = {}) const {
    startBuild(detail::anyKernel(std::addressof(kernel)), range, options);
  }

  /// For the library's own use.
  explicit Device(detail::Backend& backend) : backend_(&backend) {}
  detail::Backend& backend() const noexcept { return *backend_; }

 private:
  Stats launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) const;
  void startBuild(const detail::AnyKernel& kernel, const std::optional<Range>& range, const Options& options) const;
  Stats launchEach(const detail::AnyBatch& batch, const Options& options) const;
  std::future<Stats> launchAsync(const detail::AnyKernel& kernel, std::shared_ptr<const void> owner, const Range& range,
                                 const Options& options) const;

  detail::Backend* backend_;  ///< Lives until the process ends.
};

/// The OpenCL C that `Kernel` was translated to, in the version that is right for any launch.
template <class Kernel>
std::string_view openclSource() {
  return detail::openclSource(detail::anyKernel<Kernel>(nullptr));
}

/// That version, and then the faster ones that a launch runs if it can show them to be right.
template <class Kernel>
std::vector<std::string_view> openclVersions() {
  return detail::openclVersions(detail::anyKernel<Kernel>(nullptr));
}

}  // namespace rhizome
