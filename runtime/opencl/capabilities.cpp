// Refuses a kernel that a device cannot run, and chooses the options that make the others exact.
#include "runtime/opencl/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"

namespace rhizome::opencl {
namespace {

bool hasExtension(const DeviceInfo& device, std::string_view name) {
  return std::ranges::find(device.extensions, name) != device.extensions.end();
}

void requireCapability(bool present, const format::Program& program, const DeviceInfo& device, std::string_view what) {
  if (!present) throw DeviceError(fmt::format("{} needs {}, which {} lacks", program.name, what, device.name));
}

std::string_view languageOption(const format::Program& program, const DeviceInfo& device) {
  if (!program.needs.deviceFence) return "-cl-std=CL1.2";
  if (device.version.starts_with("OpenCL 2.")) return "-cl-std=CL2.0";
  if (!device.version.starts_with("OpenCL 1.")) return "-cl-std=CL3.0";
  // A CPU's caches are coherent, so the older fence is enough there.
  requireCapability(device.type == DeviceType::Cpu, program, device, "a device-wide memory fence (OpenCL 2.0 or 3.0)");
  return "-cl-std=CL1.2";
}

}  // namespace

std::string buildOptions(const format::Program& program, const DeviceInfo& device, const Arithmetic& arithmetic) {
  const format::Needs& needs = program.needs;
  requireCapability(arithmetic.littleEndian, program, device, "the host's byte order");
  requireCapability(!needs.doubles || hasExtension(device, "cl_khr_fp64"), program, device,
                    "double precision (cl_khr_fp64)");
  requireCapability(!needs.longAtomics || hasExtension(device, "cl_khr_int64_base_atomics"), program, device,
                    "64-bit atomics (cl_khr_int64_base_atomics)");

  // Without -w, some drivers print warnings about generated code on the user's stderr.
  std::string options = fmt::format("{} -w", languageOption(program, device));
  if (program.fastMath)
    options += " -cl-fast-relaxed-math";
  else if (arithmetic.exactDivision)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  return options;
}

std::string inexactness(const format::Program& program, const Arithmetic& arithmetic) {
  if (!program.needs.floats || program.fastMath) return {};
  std::vector<std::string_view> faults;
  if (!arithmetic.floatDenormals) faults.emplace_back("flushes float denormals to zero");
  if (!arithmetic.exactDivision) faults.emplace_back("cannot round float division and square root correctly");
  return fmt::to_string(fmt::join(faults, " and "));
}

}  // namespace rhizome::opencl
