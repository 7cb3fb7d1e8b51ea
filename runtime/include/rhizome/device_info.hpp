// What there is to run on: the OpenCL platforms and devices of this machine.
#pragma once

#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

#include "rhizome/range.hpp"

namespace rhizome {

enum class DeviceType { Gpu, Cpu, Accelerator, Host };

struct DeviceInfo {
  std::string name;
  std::string vendor;
  std::string platform;
  DeviceType type = DeviceType::Host;
  /// What `Device::open` takes for exactly this device: "PLATFORM:DEVICE" indices, or "host".
  std::string selector;
  std::string version;
  std::string driverVersion;
  std::vector<std::string> extensions;

  unsigned computeUnits = 0;
  unsigned clockMegahertz = 0;
  std::size_t globalMemory = 0;   ///< In bytes, like the next two.
  std::size_t sharedMemory = 0;   ///< For one work-group.
  std::size_t maxAllocation = 0;  ///< The largest buffer, and so the largest graph.
  std::size_t maxGroupSize = 0;
  Extent maxGroupExtent{};
  unsigned preferredFloatWidth = 0;
  unsigned preferredDoubleWidth = 0;  ///< 0 on a device without `double`.
};

struct PlatformInfo {
  std::string name;
  std::string vendor;
  std::string profile;
  std::string version;
  std::vector<std::string> extensions;
  std::size_t index = 0;  ///< The PLATFORM of a selector.
  std::vector<DeviceInfo> devices;
};

/// Every OpenCL platform. One that fails is skipped with a warning.
std::vector<PlatformInfo> listPlatforms();

/// Every OpenCL device; empty if there is no platform.
std::vector<DeviceInfo> listDevices();

/// "gpu", "cpu", "accelerator" or "host".
std::string_view toString(DeviceType type) noexcept;

/// The name, type and platform on one line.
std::ostream& operator<<(std::ostream& out, const DeviceInfo& device);

/// The library's version, as "MAJOR.MINOR.PATCH".
std::string_view version() noexcept;

}  // namespace rhizome
