// Runs one part of a split launch on an OpenCL device. It touches none of the host's objects.
#pragma once

#include "rhizome/device.hpp"
#include "runtime/split/part_request.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime::split {

/// A work-item's failure is in the result. Throws `DeviceError`, or a `KernelFault` for a cap.
Delta launchPart(const Device& handle, const TypeHandle& kernel, const Task& task);

}  // namespace rhizome::runtime::split
