// Finds the machine's OpenCL platforms and devices, once in a process.
#pragma once

#include "runtime/launch/backend.hpp"

namespace rhizome::runtime::opencl {

/// The one backend of a device from `listDevices`. All handles share it, and so its programs and its buffer.
detail::Backend& backendOf(const DeviceInfo& device);

}  // namespace rhizome::runtime::opencl
