// A `DeviceContext` on one OpenCL device.
#pragma once

#include "runtime/backends/opencl/api.hpp"
#include "runtime/launch/backend.hpp"

namespace rhizome::runtime::opencl {

/// Throws `DeviceError` if the driver refuses.
std::unique_ptr<detail::Backend> openBackend(const cl::Device& device, const DeviceInfo& info);

/// The one backend of a device from `listDevices`. All handles share it, and so its programs and its buffer.
detail::Backend& backendOf(const DeviceInfo& device);

}  // namespace rhizome::runtime::opencl
