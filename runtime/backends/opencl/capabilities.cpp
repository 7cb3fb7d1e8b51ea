// Refuses a kernel that a device cannot run, and chooses the options that make the others exact.
#include "runtime/backends/opencl/capabilities.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "rhizome/errors.hpp"

namespace rhizome::runtime::opencl {
namespace {

bool hasExtension(const DeviceInfo& device, std::string_view name) {
  return std::ranges::find(device.extensions, name) != device.extensions.end();
}

void requireCapability(bool present, const format::Program& program, const DeviceInfo& device, std::string_view what) {
  if (!present) throw DeviceError(fmt::format("{} needs {}, which {} lacks", program.name, what, device.name));
}

std::string_view languageOption(const format::Program& program, const format::Code& code, const DeviceInfo& device,
                                const Arithmetic& arithmetic) {
  if (!code.needs.deviceFence) return "-cl-std=CL1.2";
  if (device.version.starts_with("OpenCL 2.")) return "-cl-std=CL2.0";
  // NVIDIA's driver has the fence, though it does not list it.
  const bool isNvidia = hasExtension(device, "cl_nv_pragma_unroll") && !device.version.starts_with("OpenCL 1.");
  if (arithmetic.deviceFence || isNvidia) return "-cl-std=CL3.0";
  // A CPU's caches are coherent, so the older fence is enough there.
  requireCapability(
      device.type == DeviceType::Cpu, program, device,
      "a device-wide memory fence (memory_order_seq_cst with memory_scope_device) for atomics that are not relaxed");
  return "-cl-std=CL1.2";
}

}  // namespace

std::string buildOptions(const format::Program& program, const format::Code& code, const DeviceInfo& device,
                         const Arithmetic& arithmetic) {
  const format::Needs& needs = code.needs;
  requireCapability(arithmetic.littleEndian, program, device, "the host's byte order");
  requireCapability(!needs.doubles || hasExtension(device, "cl_khr_fp64"), program, device,
                    "double precision (cl_khr_fp64)");
  for (const std::string_view extension : {"cl_khr_int64_base_atomics", "cl_khr_int64_extended_atomics"})
    requireCapability(!needs.longAtomics || hasExtension(device, extension), program, device,
                      fmt::format("64-bit atomics ({})", extension));
  if (code.sharedBytes > device.sharedMemory)
    throw DeviceError(fmt::format("{} needs {} bytes of shared memory, but {} has {} for a work-group", program.name,
                                  code.sharedBytes, device.name, device.sharedMemory));

  // Without -w, some drivers print warnings about generated code on the user's stderr.
  std::string options = fmt::format("{} -w", languageOption(program, code, device, arithmetic));
  if (program.fastMath)
    options += " -cl-fast-relaxed-math";
  else if (arithmetic.exactDivision)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // The checks would take so many registers that few items ran at once, and that large groups did not fit.
  if (program.isSanitized && hasExtension(device, "cl_nv_compiler_options")) options += " -cl-nv-maxrregcount=64";
  return options;
}

std::string inexactness(const format::Program& program, const format::Code& code, const Arithmetic& arithmetic) {
  if (!code.needs.floats || program.fastMath) return {};
  std::vector<std::string_view> faults;
  if (!arithmetic.floatDenormals) faults.emplace_back("flushes float denormals to zero");
  if (!arithmetic.exactDivision) faults.emplace_back("cannot round float division and square root correctly");
  if (!arithmetic.ieeeFloats) faults.emplace_back("rounds floats towards zero or lacks infinities");
  return fmt::to_string(fmt::join(faults, " and "));
}

}  // namespace rhizome::runtime::opencl
