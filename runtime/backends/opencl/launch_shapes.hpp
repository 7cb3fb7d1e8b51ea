// PoCL does most of a build when a kernel is first enqueued, and again for each new shape of launch. Knowing when that
// happens keeps it out of the kernel's own time, and out of timeouts.
#pragma once

#include <mutex>
#include <set>

#include "runtime/backends/opencl/build_notice.hpp"
#include "runtime/launch/geometry.hpp"

namespace rhizome::runtime::opencl {

struct LaunchShape {
  LaunchShape(const Wave& wave, const Extent& groupSize);
  auto operator<=>(const LaunchShape&) const = default;

  Extent group;
  bool hasOffset;
  bool isLong;
};

/// The shapes that one kernel has been built for. May be used from any thread.
class LaunchShapes {
 public:
  LaunchShapes(const DeviceInfo& device, BuildNotice notice);

  [[nodiscard]] bool needsBuild(const LaunchShape& shape) const;
  /// Waits for another thread's build, and calls `start`. That must enqueue such a launch, and wait until it runs.
  void build(const LaunchShape& shape, const std::function<void()>& start);

 private:
  bool isBuiltLate_;
  BuildNotice notice_;
  std::mutex building_;
  mutable std::mutex listing_;
  std::set<LaunchShape> built_;
};

}  // namespace rhizome::runtime::opencl
