// Deals the items of a launch out to oneTBB's threads, a row at a time.
#include "runtime/host/backend.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/core/extents.hpp"
#include "runtime/core/stopwatch.hpp"

namespace rhizome {

constinit thread_local detail::WorkItem detail::currentItem;

bool onDevice() noexcept { return false; }

}  // namespace rhizome

namespace rhizome::host {
namespace {

/// Makes this thread part of a launch for a while. What it was before comes back, since launches may nest.
class LaunchScope {
 public:
  LaunchScope(const Extent& size, const Extent& group) : outer_(detail::currentItem) {
    std::ranges::copy(size, detail::currentItem.globalSize);
    std::ranges::copy(group, detail::currentItem.groupSize);
  }
  LaunchScope(const LaunchScope&) = delete;
  LaunchScope& operator=(const LaunchScope&) = delete;
  ~LaunchScope() { detail::currentItem = outer_; }

 private:
  detail::WorkItem outer_;
};

/// Runs the items whose linear ids lie from `first` to `last`, exclusive.
void runStretch(const detail::AnyKernel& kernel, const Extent& size, std::size_t first, std::size_t last) {
  while (first < last) {
    const Extent start = core::positionAt(first, size);
    const std::size_t count = std::min(last - first, size[0] - start[0]);
    std::ranges::copy(start, detail::currentItem.id);
    kernel.runRow(kernel.object, start[0], start[0] + count);
    first += count;
  }
}

DeviceInfo describeHost() {
  DeviceInfo info;
  info.name = info.selector = "host";
  info.vendor = "Rhizome";
  info.platform = "no OpenCL";
  info.version = info.driverVersion = version();
  info.computeUnits = static_cast<unsigned>(tbb::info::default_concurrency());
  info.globalMemory = info.maxAllocation = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  info.maxGroupSize = 4096;
  info.maxGroupExtent.fill(info.maxGroupSize);
  return info;
}

class HostBackend final : public detail::Backend {
 public:
  HostBackend() : Backend(describeHost()) {}

  detail::Launched run(const detail::AnyKernel& kernel, const Range& range, const Options& /*options*/) override {
    core::Stopwatch stopwatch;
    const Extent group = range.group().value_or(Extent{1, 1, 1});
    runItems(kernel, range, group);
    return {{.execute = stopwatch.lap()}, group};
  }
};

}  // namespace

detail::Backend& backend() {
  // Never destroyed: a launch may come from a static destructor.
  static auto* const instance = new HostBackend;
  return *instance;
}

void runItems(const detail::AnyKernel& kernel, const Range& range, const Extent& group) {
  using Stretch = tbb::blocked_range<std::size_t>;
  tbb::parallel_for(Stretch(0, range.itemCount()), [&](const Stretch& items) {
    const LaunchScope scope(range.size(), group);
    runStretch(kernel, range.size(), items.begin(), items.end());
  });
}

}  // namespace rhizome::host
