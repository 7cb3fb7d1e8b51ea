// Refuses a kernel that a device cannot run, and chooses the options that make the others exact.
#include "runtime/backends/opencl/capabilities.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "rhizome/errors.hpp"
#include "runtime/backends/opencl/emulation.hpp"

namespace rhizome::runtime::opencl {
namespace {

bool hasExtension(const DeviceInfo& device, std::string_view name) {
  return std::ranges::find(device.extensions, name) != device.extensions.end();
}

/// Null if the device has no language with such a fence. NVIDIA's driver has it, though it does not list it.
const char* languageWithFence(const DeviceInfo& device, const Arithmetic& arithmetic) {
  if (device.version.starts_with("OpenCL 2.")) return "-cl-std=CL2.0";
  const bool isNvidia = hasExtension(device, "cl_nv_pragma_unroll") && !device.version.starts_with("OpenCL 1.");
  return arithmetic.deviceFence || isNvidia ? "-cl-std=CL3.0" : nullptr;
}

/// A CPU's caches are coherent, so the older fence is enough there.
bool ordersAcrossGroups(const DeviceInfo& device, const Arithmetic& arithmetic) {
  return languageWithFence(device, arithmetic) || device.type == DeviceType::Cpu;
}

void checkCapabilities(const format::Program& program, const format::Code& code, const DeviceInfo& device,
                       const Arithmetic& arithmetic) {
  const auto refuse = [&](const std::string& line, std::string_view what, std::string_view advice = "") {
    throw DeviceError(fmt::format("{}{}{} needs {}, which {} lacks{}", line, line.empty() ? "" : ": ", program.name,
                                  what, device.name, advice));
  };
  if (!arithmetic.littleEndian) refuse("", "the host's byte order");
  if (code.needs.doubles && !hasExtension(device, "cl_khr_fp64"))
    refuse(code.lines.doubles, "double precision (cl_khr_fp64)", "; use float, and literals such as 0.5f");
  if (code.lines.ordering && !ordersAcrossGroups(device, arithmetic))
    refuse(*code.lines.ordering, "a device-wide memory fence (memory_order_seq_cst with memory_scope_device)",
           "; if this atomic operation hands no other data to another work-item, give it std::memory_order_relaxed");
  if (code.sharedBytes > device.sharedMemory)
    refuse(code.lines.sharedMemory, fmt::format("{} bytes of shared memory", code.sharedBytes),
           fmt::format("; it has {} for a work-group", device.sharedMemory));
}

}  // namespace

std::string buildOptions(const format::Program& program, const format::Code& code, const DeviceInfo& device,
                         const Arithmetic& arithmetic) {
  checkCapabilities(program, code, device, arithmetic);
  const char* const language = code.needs.deviceFence ? languageWithFence(device, arithmetic) : nullptr;
  // Without -w, some drivers print warnings about generated code on the user's stderr.
  std::string options = fmt::format("{} -w", language ? language : "-cl-std=CL1.2");
  if (code.needs.deviceFence && !ordersAcrossGroups(device, arithmetic))
    options += fmt::format(" -D{}", format::noDeviceFenceMacro);
  if (program.fastMath)
    options += " -cl-fast-relaxed-math";
  else if (arithmetic.exactDivision)
    options += " -cl-fp32-correctly-rounded-divide-sqrt";
  // The checks would take so many registers that few items ran at once, and that large groups did not fit.
  if (program.isSanitized && hasExtension(device, "cl_nv_compiler_options")) options += " -cl-nv-maxrregcount=64";
  return options;
}

std::string sourceFor(const format::Code& code, const DeviceInfo& device) {
  const bool hasLongAtomics =
      hasExtension(device, "cl_khr_int64_base_atomics") && hasExtension(device, "cl_khr_int64_extended_atomics");
  std::string source = code.needs.longAtomics && !hasLongAtomics ? longAtomicsSource() : "";
  // Intel's CPU runtime can take minutes to vectorize a large kernel across work-items.
  if (code.isLarge && hasExtension(device, "cl_intel_vec_len_hint"))
    source += "#define kernel __attribute__((intel_vec_len_hint(1))) __kernel\n";
  return source + code.source;
}

std::string inexactness(const format::Program& program, const format::Code& code, const Arithmetic& arithmetic) {
  if (!code.needs.floats || program.fastMath) return {};
  std::vector<std::string_view> faults;
  if (!arithmetic.floatDenormals) faults.emplace_back("flushes float denormals to zero");
  if (!arithmetic.exactDivision && code.needs.floatDivision)
    faults.emplace_back("cannot round float division and square root correctly");
  if (!arithmetic.ieeeFloats) faults.emplace_back("rounds floats towards zero or lacks infinities");
  return fmt::to_string(fmt::join(faults, " and "));
}

}  // namespace rhizome::runtime::opencl
