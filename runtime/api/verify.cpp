// Runs a kernel on a device, and a clone of it on the host, and compares the two.
#include "runtime/api/verify.hpp"

#include "rhizome/detail/ranks.hpp"
#include "rhizome/device_group.hpp"
#include "rhizome/errors.hpp"
#include "runtime/backends/host/backend.hpp"
#include "runtime/compare/reference_run.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/marshal/snapshot.hpp"

namespace rhizome {

void runtime::requireVerifiable(const Device& device) {
  if (device.info().type == DeviceType::Host)
    throw DeviceError("verify needs an OpenCL device, but was given the host; comparing it with itself proves nothing");
}

Report runtime::verifyLaunch(const detail::Verification& call, const std::function<RunResult()>& launch) {
  const detail::AnyKernel& kernel = call.kernel;
  if (call.range.itemCount() == 0) return {};
  checkIdParameters(kernel, call.range);

  // Another launch must not come between the clone and the comparison.
  const TypeHandle handle = findType(kernel.root);
  const Cancellation cancellation(call.options, handle.program->name);
  GraphLock lock(cancellation);
  std::optional<Snapshot> snapshot;
  lock.take([&] { return std::vector{&snapshot.emplace(handle, kernel.object, Rows::Apart)}; });
  const TypeHandle narrowed{handle.module, handle.type, snapshot->plans().program()};
  snapshot.reset();

  ReferenceRun reference(narrowed, kernel.object);
  const auto formats = handle.program->prints ? std::optional(ConsoleFormats::current()) : std::nullopt;
  // The device goes first: an overrun is a clean fault there, but would corrupt the host's memory.
  const RunResult result = launch();
  const auto runOnHost = [&](void* clone) {
    host::runReference({kernel.root, clone, kernel.runRow}, call.range, call.options, result, formats);
  };
  return reference.compare(runOnHost, call.tolerance, result.allocations);
}

Report detail::VerifyTarget::verify(const Root& kernel, const std::function<Verification()>& describe) const {
  if (ranks_) return ranks_->verify(kernel, describe);
  const Verification call = describe();
  if (group_) return group_->verify(call);
  runtime::requireVerifiable(*device_);
  return runtime::verifyLaunch(call, [&] {
    return runtime::CallLog(device_->info().name, kernel, call.range).recordRun([&] {
      return device_->backend().run(call.kernel, call.range, call.options);
    });
  });
}

}  // namespace rhizome
