// A `DeviceContext` on one OpenCL device.
#pragma once

#include "runtime/backends/opencl/api.hpp"
#include "runtime/launch/backend.hpp"

namespace rhizome::runtime::opencl {

/// Throws `DeviceError` if the driver refuses.
std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info);

}  // namespace rhizome::runtime::opencl
