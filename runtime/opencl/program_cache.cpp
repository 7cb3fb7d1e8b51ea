// Hands OpenCL C to the driver's compiler, and keeps the results.
#include "runtime/opencl/program_cache.hpp"

#include <utility>

#include "rhizome/errors.hpp"
#include "runtime/core/log.hpp"

namespace rhizome::opencl {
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
          .deviceFence = listsDeviceFence(device)};
}

}  // namespace

ProgramCache::ProgramCache(cl::Context context, cl::Device device, const DeviceInfo& info)
    : context_(std::move(context)), device_(std::move(device)), info_(info), arithmetic_(arithmeticOf(device_)) {}

BuiltKernel& ProgramCache::get(const graph::Subject& subject) {
  Entry& entry = entryFor(*subject.program);
  const std::scoped_lock lock(entry.building);
  if (!entry.module) {
    entry.built = build(*subject.program);
    entry.module = subject.module;
  }
  return entry.built;
}

ProgramCache::Entry& ProgramCache::entryFor(const format::Program& program) {
  const std::scoped_lock lock(mutex_);
  return entries_[&program];
}

BuiltKernel ProgramCache::build(const format::Program& program) {
  const std::string options = buildOptions(program, info_, arithmetic_);
  if (const std::string fault = inexactness(program, arithmetic_); !fault.empty())
    std::call_once(warnedOfInexactness_,
                   [&] { core::logger().warn("{} {}, so results may differ from the host's", info_.name, fault); });

  core::logger().debug("building {} for {} with {}", program.name, info_.name, options);
  const cl::Program compiled(context_, program.source);
  try {
    compiled.build({device_}, options.c_str());
  } catch (const cl::Error& error) {
    throw DeviceError(fmt::format("{} could not build {}: {}\n{}", info_.name, program.name, failureText(error),
                                  compiled.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }
  const cl::Kernel kernel(compiled, program.entry.c_str());
  return {kernel, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_)};
}

}  // namespace rhizome::opencl
