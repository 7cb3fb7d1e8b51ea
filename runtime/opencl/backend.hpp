// Launches kernels on one OpenCL device.
#pragma once

#include <memory>

#include "runtime/core/backend.hpp"
#include "runtime/opencl/api.hpp"

namespace rhizome::opencl {

/// Throws `DeviceError` if the driver refuses.
std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info);

}  // namespace rhizome::opencl
