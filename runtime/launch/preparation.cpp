#include "runtime/launch/preparation.hpp"

#include <unistd.h>

#include <atomic>
#include <thread>

#include "runtime/launch/variant.hpp"
#include "runtime/launch/version.hpp"
#include "runtime/support/cancellation.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime {
namespace {

constinit std::atomic<unsigned> unfinishedBuilds = 0;
constinit std::atomic<pid_t> buildingProcess = 0;  // A forked child has none of the threads, nor the driver's.
constinit std::atomic<bool> isExiting = false;

/// A driver's compiler crashes if the process destroys its statics under it.
void awaitBuilds() {
  isExiting = true;
  pollUntil([] { return unfinishedBuilds == 0 || buildingProcess != getpid(); });
}

/// `atexit` would be too late for the statics that the compiler makes after it. The main thread's own variables are
/// destroyed before any static.
void awaitBuildsWhenMainThreadExits() {
  struct Guard {
    ~Guard() { awaitBuilds(); }
  };
  if (gettid() == getpid()) thread_local const Guard guard;
}
[[maybe_unused]] const bool isGuardedFromStart = (awaitBuildsWhenMainThreadExits(), true);

void build(DeviceContext& device, const TypeHandle& kernel, std::span<const Range> ranges, bool mayBeStopped) {
  Variant variant{&likeliestVersion(*kernel.program)};
  CompiledKernel& compiled = compileTuned(device, kernel, variant, mayBeStopped);
  for (const Range& range : ranges) {
    if (isExiting || kernel.program->hasBarriers) return;
    const Extent group = chooseGroup(range, *kernel.program, compiled.code, device.info(), compiled.maxGroupSize);
    compiled.prepare(groupsCovering(range.size(), group), group);
  }
}

}  // namespace

void prepareInBackground(DeviceContext& device, const TypeHandle& kernel, const std::optional<Range>& range,
                         const Options& options) {
  const std::vector<Range> ranges = range ? std::vector{*range} : typicalRanges(device.info());
  const bool mayBeStopped = Cancellation(options, "").isPossible();
  awaitBuildsWhenMainThreadExits();
  [[maybe_unused]] static const int isRegistered = std::atexit(awaitBuilds);  // For another thread's `exit`.
  if (pid_t none = 0; !buildingProcess.compare_exchange_strong(none, getpid()) && none != getpid()) return;

  ++unfinishedBuilds;
  const std::shared_ptr<void> counted(nullptr, [](void*) { --unfinishedBuilds; });
  std::thread([=, &device, counted = counted] {
    try {
      if (!isExiting) build(device, kernel, ranges, mayBeStopped);
    } catch (const std::exception& error) {
      logger().debug("could not prepare {}: {}", kernel.program->name, error.what());
    }
  }).detach();
}

}  // namespace rhizome::runtime
