// The `Device` handle: finds a backend, and passes launches on to it.
#include "rhizome/device.hpp"

#include "runtime/core/backend.hpp"
#include "runtime/core/environment.hpp"
#include "runtime/core/journal.hpp"
#include "runtime/core/log.hpp"
#include "runtime/core/selection.hpp"
#include "runtime/core/text.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/host/backend.hpp"
#include "runtime/opencl/discovery.hpp"
#include "runtime/opencl/room.hpp"
#include "runtime/split/splitter.hpp"

namespace rhizome {
namespace {

detail::Backend& backendBySelector(const std::string& selector, const std::string& origin) {
  if (core::lowerCase(selector) == toString(DeviceType::Host)) return host::backend();
  return opencl::backendOf(core::selectDevice(listDevices(), selector, origin));
}

}  // namespace

Device Device::best() {
  if (const auto selector = core::environmentVariable("RHIZOME_DEVICE"))
    return Device(backendBySelector(*selector, "RHIZOME_DEVICE"));

  const std::vector<DeviceInfo> devices = listDevices();
  const auto platform = core::environmentVariable("OPENCL_PLATFORM");
  const auto index = core::environmentVariable("OPENCL_DEVICE");
  if (platform || index) return Device(opencl::backendOf(core::selectByIndices(devices, platform, index)));
  if (const DeviceInfo* fastest = core::fastestDevice(devices)) return Device(opencl::backendOf(*fastest));

  core::logger().warn(
      "there is no OpenCL device, so kernels will run on the host; rhizome-devices says what to install");
  return host();
}

Device Device::open(std::string_view selector) {
  return Device(backendBySelector(std::string(selector), "the selector"));
}

Device Device::host() { return Device(host::backend()); }

const DeviceInfo& Device::info() const noexcept { return backend_->info(); }

Stats Device::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) const {
  if (range.itemCount() == 0) return {};
  return core::Journal(info().name, *kernel.root, range).record([&] {
    return backend_->run(kernel, range, options).stats;
  });
}

Stats Device::launchEach(const detail::AnyBatch& batch, const Options& options) const {
  if (batch.size == 0) return {};
  const Range range = batch.size;
  return core::Journal(info().name, *batch.kernel.root, range).record([&] {
    try {
      return backend_->run(batch.kernel, range, options).stats;
    } catch (const opencl::TooLarge&) {
      split::LocalCrew crew({*this});
      return split::Splitter(crew).runEach(batch, options);
    }
  });
}

std::future<Stats> Device::launchAsync(const detail::AnyKernel& kernel, std::shared_ptr<const void> owner,
                                       const Range& range, const Options& options) const {
  return std::async(std::launch::async,
                    [=, *this, owner = std::move(owner)] { return launch(kernel, range, options); });
}

std::vector<std::string_view> detail::openclVersions(const AnyKernel& kernel) {
  std::vector<std::string_view> sources;
  for (const format::Code& code : graph::findSubject(kernel.root).program->versions) sources.emplace_back(code.source);
  return sources;
}

std::string_view detail::openclSource(const AnyKernel& kernel) { return openclVersions(kernel).front(); }

}  // namespace rhizome
