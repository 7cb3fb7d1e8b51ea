// Runs a kernel on a device, and a clone of it on the host, and compares the two.
#include "rhizome/verify.hpp"

#include "rhizome/errors.hpp"
#include "runtime/core/backend.hpp"
#include "runtime/core/journal.hpp"
#include "runtime/graph/claim.hpp"
#include "runtime/graph/rehearsal.hpp"
#include "runtime/graph/snapshot.hpp"
#include "runtime/host/backend.hpp"

namespace rhizome {

Report detail::verify(const Device& device, const AnyKernel& kernel, const Range& range, const Tolerance& tolerance,
                      const Options& options) {
  if (device.info().type == DeviceType::Host)
    throw DeviceError("verify needs an OpenCL device, but was given the host; comparing it with itself proves nothing");
  if (range.itemCount() == 0) return {};

  // Another launch must not come between the clone and the comparison.
  const graph::Subject subject = graph::findSubject(kernel.root);
  graph::Claim claim;
  std::optional<graph::Snapshot> snapshot;
  claim.take([&] { return std::vector{&snapshot.emplace(subject, kernel.object, graph::Rows::Apart)}; });
  snapshot.reset();

  graph::Rehearsal rehearsal(subject, kernel.object);
  // The device goes first: an overrun is a clean fault there, but would corrupt the host's memory.
  Launched launched;
  core::Journal(device.info().name, *kernel.root, range).record([&] {
    launched = device.backend().run(kernel, range, options);
    return launched.stats;
  });
  // The host takes the device's group size, which a kernel can observe.
  const auto runOnHost = [&](void* clone) {
    host::runItems({kernel.root, clone, kernel.runRow}, range, launched.group, options);
  };
  return rehearsal.compare(runOnHost, tolerance, launched.turnover);
}

}  // namespace rhizome
