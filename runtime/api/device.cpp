// The `Device` handle: finds a backend, and passes launches on to it.
#include "rhizome/device.hpp"

#include "runtime/backends/host/backend.hpp"
#include "runtime/backends/opencl/backend.hpp"
#include "runtime/launch/backend.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/device_selection.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/launch/preparation.hpp"
#include "runtime/launch/scratch_layout.hpp"
#include "runtime/split/splitter.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/text.hpp"
#include "runtime/types/module.hpp"

namespace rhizome {
namespace {

detail::Backend& backendBySelector(const std::string& selector, const std::string& origin) {
  if (runtime::lowerCase(selector) == toString(DeviceType::Host)) return runtime::host::backend();
  return runtime::opencl::backendOf(runtime::selectDevice(listDevices(), selector, origin));
}

}  // namespace

Device Device::best() {
  if (const auto selector = runtime::environmentVariable("RHIZOME_DEVICE"))
    return Device(backendBySelector(*selector, "RHIZOME_DEVICE"));

  const std::vector<DeviceInfo> devices = listDevices();
  const auto platform = runtime::environmentVariable("OPENCL_PLATFORM");
  const auto index = runtime::environmentVariable("OPENCL_DEVICE");
  if (platform || index) return Device(runtime::opencl::backendOf(runtime::selectByIndices(devices, platform, index)));
  if (const DeviceInfo* fastest = runtime::fastestDevice(devices)) return Device(runtime::opencl::backendOf(*fastest));

  runtime::logger().warn(
      "there is no OpenCL device, so kernels will run on the host; rhizome-devices says what to install");
  return host();
}

Device Device::open(std::string_view selector) {
  return Device(backendBySelector(std::string(selector), "the selector"));
}

Device Device::host() { return Device(runtime::host::backend()); }

const DeviceInfo& Device::info() const noexcept { return backend_->info(); }

Stats Device::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) const {
  if (range.itemCount() == 0) return {};
  runtime::checkIdParameters(kernel, range);
  return runtime::CallLog(info().name, *kernel.root, range).record([&] {
    return backend_->run(kernel, range, options).stats;
  });
}

void Device::startBuild(const detail::AnyKernel& kernel, const std::optional<Range>& range,
                        const Options& options) const {
  runtime::DeviceContext* const context = backend_->context();
  if (!context || (range && range->itemCount() == 0)) return;
  runtime::prepareInBackground(*context, runtime::findType(kernel.root), range, options);
}

Stats Device::launchEach(const detail::AnyBatch& batch, const Options& options) const {
  if (batch.size == 0) return {};
  const Range range = batch.size;
  return runtime::CallLog(info().name, *batch.kernel.root, range).record([&] {
    try {
      return backend_->run(batch.kernel, range, options).stats;
    } catch (const runtime::TooLarge&) {
      runtime::split::LocalWorkers workers({*this});
      return runtime::split::Splitter(workers).runEach(batch, options).stats;
    }
  });
}

std::future<Stats> Device::launchAsync(const detail::AnyKernel& kernel, std::shared_ptr<const void> owner,
                                       const Range& range, const Options& options) const {
  return std::async(std::launch::async,
                    [=, *this, owner = std::move(owner), callers = runtime::LastThrow::ofThisThread()] {
                      runtime::LastThrow::ofThisThread() = callers;
                      return launch(kernel, range, options);
                    });
}

std::vector<std::string_view> detail::openclVersions(const AnyKernel& kernel) {
  std::vector<std::string_view> sources;
  for (const format::Code& code : runtime::findType(kernel.root).program->versions) sources.emplace_back(code.source);
  return sources;
}

std::string_view detail::openclSource(const AnyKernel& kernel) { return openclVersions(kernel).front(); }

}  // namespace rhizome
