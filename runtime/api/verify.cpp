// Runs a kernel on a device, and a clone of it on the host, and compares the two.
#include "rhizome/verify.hpp"

#include "rhizome/errors.hpp"
#include "runtime/backends/host/backend.hpp"
#include "runtime/compare/reference_run.hpp"
#include "runtime/launch/backend.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/console.hpp"
#include "runtime/launch/id_parameters.hpp"
#include "runtime/marshal/graph_lock.hpp"
#include "runtime/marshal/snapshot.hpp"

namespace rhizome {

Report detail::verify(const Device& device, const AnyKernel& kernel, const Range& range, const Tolerance& tolerance,
                      const Options& options) {
  if (device.info().type == DeviceType::Host)
    throw DeviceError("verify needs an OpenCL device, but was given the host; comparing it with itself proves nothing");
  if (range.itemCount() == 0) return {};
  runtime::checkIdParameters(kernel, range);

  // Another launch must not come between the clone and the comparison.
  const runtime::TypeHandle handle = runtime::findType(kernel.root);
  runtime::GraphLock lock;
  std::optional<runtime::Snapshot> snapshot;
  lock.take([&] { return std::vector{&snapshot.emplace(handle, kernel.object, runtime::Rows::Apart)}; });
  const runtime::TypeHandle narrowed{handle.module, handle.type, snapshot->plans().program()};
  snapshot.reset();

  runtime::ReferenceRun reference(narrowed, kernel.object);
  const auto formats = handle.program->prints ? std::optional(runtime::ConsoleFormats::current()) : std::nullopt;
  // The device goes first: an overrun is a clean fault there, but would corrupt the host's memory.
  runtime::RunResult result;
  runtime::CallLog(device.info().name, *kernel.root, range).record([&] {
    result = device.backend().run(kernel, range, options);
    return result.stats;
  });
  const auto runOnHost = [&](void* clone) {
    runtime::host::runReference({kernel.root, clone, kernel.runRow}, range, options, result, formats);
  };
  return reference.compare(runOnHost, tolerance, result.allocations);
}

}  // namespace rhizome
