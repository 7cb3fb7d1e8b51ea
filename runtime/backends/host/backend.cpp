// Spreads the items of a launch over the host's threads, a row or a work-group at a time.
#include "runtime/backends/host/backend.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <utility>

#include "rhizome/errors.hpp"
#include "rhizome/monitor.hpp"
#include "runtime/backends/host/cancellable.hpp"
#include "runtime/backends/host/group.hpp"
#include "runtime/backends/host/item.hpp"
#include "runtime/backends/host/printing.hpp"
#include "runtime/backends/host/throwers.hpp"
#include "runtime/backends/host/working_memory.hpp"
#include "runtime/launch/call_log.hpp"
#include "runtime/launch/environment.hpp"
#include "runtime/support/extents.hpp"
#include "runtime/support/log.hpp"
#include "runtime/support/phase_timer.hpp"
#include "runtime/support/text.hpp"
#include "runtime/support/thread_pool.hpp"

namespace rhizome {

constinit thread_local detail::WorkItem detail::currentItem;

bool onDevice() noexcept { return false; }

using runtime::host::Hold;
using runtime::host::Item;

namespace {

void freeMonitor(void* owner) {
  std::atomic_ref(*static_cast<std::uint32_t*>(owner)).store(0, std::memory_order_release);
}

}  // namespace

/// An item never yields its thread while it holds a monitor, so the thread's id serves as the owner.
detail::Entry detail::enterMonitor(std::uint32_t& owner, std::uint32_t& holder, std::uint32_t& /*waited*/) noexcept {
  thread_local const auto me = static_cast<std::uint32_t>(gettid());
  holder = 0;
  if (std::atomic_ref(owner).compare_exchange_strong(holder, me, std::memory_order_acquire)) {
    if (Item::current) Item::current->noteHold({&owner, Hold::Kind::NoMutex, freeMonitor});
    return Entry::Entered;
  }
  if (holder == me) return Entry::Reentered;
  std::this_thread::yield();
  return Entry::Refused;
}

void detail::leaveMonitor(std::uint32_t& owner) noexcept {
  if (Item::current) Item::current->noteRelease(&owner);
  freeMonitor(&owner);
}

}  // namespace rhizome

namespace rhizome::runtime::host {
namespace {

constexpr std::size_t largestGroup = 4096;

/// Sets this thread's work-item state for a launch, and restores the earlier one afterwards, since launches may nest.
class LaunchScope {
 public:
  LaunchScope(const Extent& size, const Extent& group, GroupRunner* runner = nullptr)
      : outer_(detail::currentItem), outerCooperation_(std::exchange(cooperation, {true, runner})) {
    detail::currentItem = {};
    std::ranges::copy(size, detail::currentItem.globalSize);
    std::ranges::copy(group, detail::currentItem.groupSize);
  }
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;
  ~LaunchScope() {
    detail::currentItem = outer_;
    cooperation = outerCooperation_;
    Item::current = outerState_;
  }

 private:
  detail::WorkItem outer_;
  Cooperation outerCooperation_;
  Item* outerState_ = std::exchange(Item::current, nullptr);
};

/// Runs the items whose linear ids it can take.
void runLinear(const detail::AnyKernel& kernel, const Extent& size, SharedIndices& items) {
  while (const std::optional<IndexRun> run = items.take()) {
    for (std::size_t first = run->first; first < run->end;) {
      const Extent start = positionAt(first, size);
      const std::size_t count = std::min(run->end - first, size[0] - start[0]);
      std::ranges::copy(start, detail::currentItem.id);
      kernel.runRow(kernel.object, start[0], start[0] + count);
      first += count;
    }
  }
}

void runGroups(const detail::AnyKernel& kernel, const Range& range, const Options& options,
               const Cancellation& cancellation) {
  const Extent& group = *range.group();
  if (volume(group) > largestGroup)
    throw DeviceError(fmt::format("a work-group of {} has {} items, but the host allows at most {}", extentText(group),
                                  volume(group), largestGroup));

  // Frames are larger here than on a device, and pages that a fiber does not touch cost nothing.
  const std::size_t stackBytes = std::clamp<std::size_t>(options.stackBytes, 1 << 20, 64 << 20);
  // A stack and its guard page are two of the 65,530 mappings that Linux allows a process.
  constexpr std::size_t mostFibers = 24 << 10;
  const auto runSome = [&](SharedIndices& groups) {
    GroupRunner runner(kernel, range, stackBytes, cancellation);
    const LaunchScope scope(range.size(), group, &runner);
    while (const std::optional<IndexRun> run = groups.take())
      for (std::size_t index = run->first; index < run->end; ++index) runner.run(index);
  };
  shareIndices(range.itemCount() / volume(group), runSome, mostFibers / volume(group));
}

/// The items of such a launch never cooperate on the host.
void runSteps(const detail::AnyKernel& kernel, const Range& range, const Extent& group) {
  const WorkingMemory memory(*range.steps());
  for (const detail::Steps::Step& step : range.steps()->list) {
    shareIndices(step.items, [&](SharedIndices& items) {
      const LaunchScope scope(range.size(), group);
      detail::currentItem.step = step.code;
      detail::currentItem.workingMemory = memory.start();
      detail::currentItem.returned = range.steps()->returned.data();
      runLinear(kernel, range.size(), items);
    });
  }
}

void runOnThreads(const detail::AnyKernel& plain, const Range& range, const Extent& group, const Options& options) {
  const Cancellation cancellation(options, nameOfKernel(*plain.root));
  CancellableKernel cancellable(plain, cancellation);
  const detail::AnyKernel kernel = cancellable.any();
  if (range.steps()) return runSteps(kernel, range, group);
  if (range.group()) return runGroups(kernel, range, options, cancellation);
  shareIndices(range.itemCount(), [&](SharedIndices& items) {
    const LaunchScope scope(range.size(), group);
    runLinear(kernel, range.size(), items);
  });
}

void runItems(const detail::AnyKernel& kernel, const Range& range, const Extent& group, const Options& options) {
  // A thread has one set of shared variables, and those of this one are in use by the group that launches.
  if (range.group() && cooperation.runner)
    return std::async(std::launch::async, [&] { runItems(kernel, range, group, options); }).get();
  if (!mayPrint(kernel)) return runOnThreads(kernel, range, group, options);
  runInTurn(kernel, [&](const detail::AnyKernel& inTurn) { runOnThreads(inTurn, range, group, options); });
}

void warnOnceOfMissingChecks(const format::Program& program) {
  static std::atomic_flag hasWarned;
  if (!program.isSanitized || hasWarned.test_and_set()) return;
  logger().warn(
      "{} was built with SANITIZE, but runs on the host, where Rhizome checks nothing; run it on an OpenCL device "
      "(RHIZOME_DEVICE=cpu or gpu), or compile with -D_GLIBCXX_ASSERTIONS -fsanitize=address,undefined",
      program.name);
}

DeviceInfo describeHost() {
  DeviceInfo info;
  info.name = info.selector = "host";
  info.vendor = "Rhizome";
  info.platform = "no OpenCL";
  info.version = info.driverVersion = version();
  info.computeUnits = coreCount();
  info.globalMemory = info.maxAllocation = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  info.maxGroupSize = largestGroup;
  info.maxGroupExtent.fill(info.maxGroupSize);
  return info;
}

class HostBackend final : public detail::Backend {
 public:
  HostBackend() : Backend(describeHost()) {}

  RunResult run(const detail::AnyKernel& kernel, const Range& range, const Options& options) override {
    const Extent group = range.group().value_or(Extent{1, 1, 1});
    const TypeHandle handle = lookUpType(kernel.root).value_or(TypeHandle());
    if (handle.program) warnOnceOfMissingChecks(*handle.program);
    HostEnvironment host(handle.program ? handle.program->itemState : format::ItemStateUse());
    format::Environment environment = host.start();
    const auto time = timePhase("execute", [&] {
      Throwers(kernel, range).during([&](const detail::AnyKernel& watched) {
        withItemState(watched, handle, environment,
                      [&](const detail::AnyKernel& withState) { runItems(withState, range, group, options); });
      });
    });
    host.commit(environment.generators);
    return {{.execute = time}, group};
  }
};

}  // namespace

detail::Backend& backend() {
  // Never destroyed: a launch may come from a static destructor.
  static auto* const instance = new HostBackend;
  return *instance;
}

void runReference(const detail::AnyKernel& kernel, const Range& range, const Options& options, const RunResult& device,
                  const std::optional<ConsoleFormats>& formats) {
  format::Environment environment = device.environment;
  withItemState(kernel, findType(kernel.root), environment, [&](const detail::AnyKernel& withState) {
    const auto run = [&] { runItems(withState, range, device.group, options); };
    formats ? runMuted(*formats, run) : run();
  });
}

}  // namespace rhizome::runtime::host
