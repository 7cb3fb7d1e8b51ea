// The OpenCL C++ bindings, set up for version 1.2 and for exceptions, and names for the driver's error codes.
#pragma once

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <string>

namespace rhizome::runtime::opencl {

/// "clCreateBuffer failed with CL_OUT_OF_RESOURCES (-5)".
std::string failureText(const cl::Error& error);

inline cl_int statusOf(const cl::Event& event) { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }

}  // namespace rhizome::runtime::opencl
