// Turns the bindings' exceptions into Rhizome's.
#pragma once

#include "runtime/backends/opencl/api.hpp"
#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::opencl {

/// Calls the driver, whose failures become `DriverError`s.
template <class Action>
std::invoke_result_t<Action> onDriver(const DeviceInfo& device, Action action) {
  try {
    return action();
  } catch (const cl::Error& error) {
    throw DriverError(device.name + ": " + failureText(error));
  }
}

}  // namespace rhizome::runtime::opencl
