// Which device a selector or the environment means. A wish that cannot be met is a `DeviceError` that lists the
// devices, never another device.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "rhizome/device_info.hpp"

namespace rhizome::runtime {

/// GPUs first, then by compute units times clock; the first of equals. Null if there is none.
const DeviceInfo* fastestDevice(std::span<const DeviceInfo> devices);

/// The fastest of the devices that `selector` matches. `origin` names it in the error.
const DeviceInfo& selectDevice(std::span<const DeviceInfo> devices, const std::string& selector,
                               const std::string& origin);

/// The device for the values of OPENCL_PLATFORM and OPENCL_DEVICE. A platform alone means its fastest device, and a
/// device alone means one of platform 0.
const DeviceInfo& selectByIndices(std::span<const DeviceInfo> devices, const std::optional<std::string>& platform,
                                  const std::optional<std::string>& device);

/// The device for the process at `place` on its machine. Those like `best`, of one type and platform, are taken in
/// turn.
const DeviceInfo& deviceInTurn(std::span<const DeviceInfo> devices, const DeviceInfo& best, std::size_t place);

}  // namespace rhizome::runtime
