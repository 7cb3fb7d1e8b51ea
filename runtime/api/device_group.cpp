// The `DeviceGroup` handle.
#include "rhizome/device_group.hpp"

#include <optional>

#include "runtime/api/verify.hpp"
#include "runtime/launch/backend.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/split/splitter.hpp"

namespace rhizome {

struct DeviceGroup::State {
  explicit State(std::vector<Device> members) : devices(std::move(members)), workers(devices) {
    // `Device::best()` may be the host, and a group of it alone should still work.
    if (devices.size() != 1 || devices.front().info().type != DeviceType::Host) splitter.emplace(workers);
    for (const Device& device : devices) name += (name.empty() ? "" : " + ") + device.info().name;
  }

  /// `batch` is null but for a `runEach`.
  runtime::RunResult launch(const detail::AnyKernel& kernel, const Range& range, const Options& options,
                            const detail::AnyBatch* batch = nullptr) {
    if (range.itemCount() == 0) return {};
    runtime::checkIdParameters(kernel, range);
    return runtime::CallLog(name, *kernel.root, range).recordRun([&] {
      if (!splitter) return devices.front().backend().run(kernel, range, options);
      return batch ? splitter->runEach(*batch, options) : splitter->run(kernel, range, options);
    });
  }

  std::vector<Device> devices;
  runtime::split::LocalWorkers workers;
  std::optional<runtime::split::Splitter> splitter;
  std::string name;
};

DeviceGroup::DeviceGroup(std::vector<Device> devices) : state_(std::make_shared<State>(std::move(devices))) {}

const std::vector<Device>& DeviceGroup::devices() const noexcept { return state_->devices; }

std::vector<double> DeviceGroup::shares() const {
  return state_->splitter ? state_->splitter->shares() : std::vector{1.0};
}

Stats DeviceGroup::launch(const detail::AnyKernel& kernel, const Range& range, const Options& options) const {
  return state_->launch(kernel, range, options).stats;
}

Stats DeviceGroup::launchEach(const detail::AnyBatch& batch, const Options& options) const {
  return state_->launch(batch.kernel, batch.size, options, &batch).stats;
}

Report DeviceGroup::verify(const detail::Verification& call) const {
  runtime::requireVerifiable(devices().front());
  return runtime::verifyLaunch(
      call, [&] { return state_->launch(call.kernel, call.range, call.options, call.batch ? &*call.batch : nullptr); });
}

}  // namespace rhizome
