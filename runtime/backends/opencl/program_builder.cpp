#include "runtime/backends/opencl/program_builder.hpp"

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/launch/environment.hpp"
#include "runtime/support/drivers.hpp"
#include "runtime/support/environment.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {
namespace {

/// The bindings are set up for OpenCL 1.2, which lacks these names. An older device rejects the query.
bool listsDeviceFence(const cl::Device& device) {
  constexpr cl_device_info fenceCapabilities = 0x1064;
  constexpr cl_bitfield sequentialAndDeviceWide = 1 << 2 | 1 << 5;
  cl_bitfield listed = 0;
  clGetDeviceInfo(device(), fenceCapabilities, sizeof listed, &listed, nullptr);
  return (listed & sequentialAndDeviceWide) == sequentialAndDeviceWide;
}

Arithmetic arithmeticOf(const cl::Device& device) {
  const cl_device_fp_config floats = device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>();
  return {.littleEndian = device.getInfo<CL_DEVICE_ENDIAN_LITTLE>() != CL_FALSE,
          .floatDenormals = (floats & CL_FP_DENORM) != 0,
          .exactDivision = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0,
          .ieeeFloats = (floats & CL_FP_ROUND_TO_NEAREST) != 0 && (floats & CL_FP_INF_NAN) != 0,
          .deviceFence = listsDeviceFence(device)};
}

/// PoCL has a cache of its own. To hand out a binary it would compile the kernel once more, for any group size.
DiskCache cacheFor(const DeviceInfo& device) {
  const bool hasOwn = isPoclCpu(device) && environmentVariable("POCL_KERNEL_CACHE") != "0";
  return DiskCache(hasOwn ? std::filesystem::path() : DiskCache::usersFolder());
}

}  // namespace

ProgramBuilder::ProgramBuilder(cl::Context context, cl::Device device, const DeviceInfo& info)
    : context_(std::move(context)),
      device_(std::move(device)),
      info_(info),
      arithmetic_(arithmeticOf(device_)),
      files_(cacheFor(info)) {}

cl::Kernel ProgramBuilder::build(const format::Program& program, const format::Code& code, format::Switches switches) {
  std::string options = buildOptions(program, code, info_, arithmetic_);
  if (switches != 0) options += fmt::format(" -D{}={:#x}UL", format::switchesMacro, switches);
  if (const std::string fault = inexactness(program, code, arithmetic_); !fault.empty())
    std::call_once(warnedOfInexactness_,
                   [&] { logger().warn("{} {}, so results may differ from the host's", info_.name, fault); });

  const std::string source = sourceFor(code, info_);
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}\n{}", info_.platform, info_.name, info_.version,
                                      info_.driverVersion, options, source);
  std::optional<SpareRandomState> spare;
  if (info_.platform.starts_with("NVIDIA")) spare.emplace();
  cl::Kernel kernel = loadKernel(key, code, options);
  logger().debug("{} {} for {} with {}", kernel() ? "loaded" : "building", program.name, info_.name, options);
  if (!kernel()) {
    const cl::Program compiled = compile(program, source, options);
    kernel = cl::Kernel(compiled, code.entry.c_str());
    files_.store(key, [&] { return compiled.getInfo<CL_PROGRAM_BINARIES>().at(0); });
  }
  return kernel;
}

cl::Kernel ProgramBuilder::loadKernel(const std::string& key, const format::Code& code,
                                      const std::string& options) const {
  std::optional<DiskCache::Binary> binary = files_.load(key);
  if (!binary) return {};
  try {
    const cl::Program loaded(context_, {device_}, {*std::move(binary)});
    loaded.build({device_}, options.c_str());
    return {loaded, code.entry.c_str()};
  } catch (const cl::Error& error) {
    logger().debug("{} refused a cached program: {}", info_.name, failureText(error));
    return {};
  }
}

cl::Program ProgramBuilder::compile(const format::Program& program, const std::string& source,
                                    const std::string& options) const {
  for (bool isRetry = false;; isRetry = true) {
    cl::Program compiled(context_, source);
    // Not through the bindings: they ask for the log, and where there is none, that failure hides the build's.
    const cl_int status = clBuildProgram(compiled(), 1, &device_(), options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return compiled;
    const std::string log =
        status == CL_BUILD_PROGRAM_FAILURE ? compiled.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_) : "";
    // PoCL gives only this line when another process, such as an MPI rank, is putting the program in its cache.
    if (!isRetry && log.starts_with("Device ") && log.ends_with("failed to build the program\n")) continue;
    throw DeviceError(fmt::format("{} could not build {}: {}\n{}", info_.name, program.name,
                                  failureText(cl::Error(status, "clBuildProgram")), log));
  }
}

}  // namespace rhizome::runtime::opencl
