#include "runtime/backends/opencl/launch_shapes.hpp"

#include <algorithm>

#include "runtime/support/drivers.hpp"

namespace rhizome::runtime::opencl {

LaunchShape::LaunchShape(const Wave& wave, const Extent& groupSize)
    : group(groupSize),
      hasOffset(wave.firstGroup != Extent{}),
      isLong(std::max({wave.groups[0] * group[0], wave.groups[1] * group[1], wave.groups[2] * group[2]}) >=
             poclLongSide) {}

// PoCL's device without threads builds and runs in one call, so the two cannot be told apart.
LaunchShapes::LaunchShapes(const DeviceInfo& device, BuildNotice notice)
    : isBuiltLate_(isPoclCpu(device) && !device.name.starts_with("basic") && !device.name.starts_with("cpu-minimal")),
      notice_(std::move(notice)) {}

bool LaunchShapes::needsBuild(const LaunchShape& shape) const {
  if (!isBuiltLate_) return false;
  const std::scoped_lock lock(listing_);
  return !built_.contains(shape);
}

void LaunchShapes::build(const LaunchShape& shape, const std::function<void()>& start) {
  const std::scoped_lock turn(building_);
  notice_.during(start);
  const std::scoped_lock lock(listing_);
  built_.insert(shape);
}

}  // namespace rhizome::runtime::opencl
