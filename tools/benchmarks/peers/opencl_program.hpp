// Builds hand-written OpenCL C in Rhizome's floating-point mode.
#pragma once

#include <stdexcept>
#include <string>

#include "runtime/backends/opencl/api.hpp"

namespace rhizome::benchmark {

/// Throws the driver's log if the build fails.
inline cl::Program buildProgram(const cl::Context& context, const cl::Device& device, const std::string& source) {
  const bool exact = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  cl::Program program(context, "#pragma OPENCL FP_CONTRACT OFF\n" + source);
  try {
    program.build(exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w");
  } catch (const cl::Error&) {
    throw std::runtime_error(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device));
  }
  return program;
}

}  // namespace rhizome::benchmark
