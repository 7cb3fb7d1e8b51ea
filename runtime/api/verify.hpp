// The one way in which a device, a group and a cluster are checked against the host.
#pragma once

#include "rhizome/detail/verification.hpp"
#include "runtime/launch/backend.hpp"

namespace rhizome::runtime {

/// Throws `DeviceError` for the host.
void requireVerifiable(const Device& device);

/// Clones the objects, calls `launch` for the device's run, and compares that with the host's run on the clone. If
/// `launch` throws, the host runs nothing.
Report verifyLaunch(const detail::Verification& call, const std::function<RunResult()>& launch);

}  // namespace rhizome::runtime
