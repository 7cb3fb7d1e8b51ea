// Matches what a kernel needs against what a device offers.
#pragma once

#include <string>

#include "format/catalog.hpp"
#include "rhizome/device_info.hpp"

namespace rhizome::runtime::opencl {

/// What OpenCL leaves optional and `DeviceInfo` does not show.
struct Arithmetic {
  bool littleEndian = true;
  bool floatDenormals = true;
  bool exactDivision = true;  ///< And square root, on `float`.
  bool ieeeFloats = true;     ///< They round to nearest, and have infinities and NaNs.
  bool deviceFence = false;   ///< It lists OpenCL 3.0's sequentially consistent fence of device scope.
};

/// The options that build `program` for a device. Throws a `DeviceError` that names what the device lacks.
std::string buildOptions(const format::Program& program, const format::Code& code, const DeviceInfo& device,
                         const Arithmetic& arithmetic);

/// The kernel's OpenCL C, after any definitions that this device needs.
std::string sourceFor(const format::Code& code, const DeviceInfo& device);

/// How the program's results may differ from the host's on such a device; empty if they cannot.
std::string inexactness(const format::Program& program, const format::Code& code, const Arithmetic& arithmetic);

}  // namespace rhizome::runtime::opencl
