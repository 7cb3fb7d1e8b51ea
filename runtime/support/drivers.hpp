// Recognises the drivers that need special care.
#pragma once

#include "rhizome/device_info.hpp"

namespace rhizome::runtime {

/// PoCL builds a kernel anew for a launch with at least this many items along a dimension.
inline constexpr std::size_t poclLongSide = 65535;

inline bool isPoclCpu(const DeviceInfo& device) {
  return device.type == DeviceType::Cpu && device.platform == "Portable Computing Language";
}

}  // namespace rhizome::runtime
