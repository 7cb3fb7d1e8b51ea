// Runs one part of a split launch on an OpenCL device. It touches none of the host's objects.
#pragma once

#include "rhizome/device.hpp"
#include "runtime/graph/module.hpp"
#include "runtime/split/order.hpp"

namespace rhizome::split {

/// A work-item's failure is in the result. Throws `DeviceError`, or a `KernelFault` for a cap.
Delta perform(const Device& device, const graph::Subject& subject, const Task& task);

}  // namespace rhizome::split
