// A layer of the OpenCL loader, between the runtime and a real driver. OPENCL_LAYERS must name it.
// With FAULTY_LARGEST_BUFFER, each device says that its largest buffer has that many bytes. With FAULTY_MODEST_GPU, it
// says that it is a GPU without `double`, 64-bit atomics or a device-wide fence. With FAULTY_SLOW_BUILD, a build takes
// that many milliseconds longer.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

namespace rhizome::testing {

enum class Failing : std::uint8_t {
  AtOnce,  ///< The call returns CL_OUT_OF_RESOURCES.
  Later,   ///< The command is accepted and never runs, and its event has that status.
};

struct DriverCall {
  std::string_view function;  ///< Empty for any.
  std::size_t ordinal = 0;    ///< From 0, among the coming calls of that function that can fail in that way.
  Failing way = Failing::AtOnce;
};

/// The functions that can be failed, once the loader has started.
std::span<const std::string_view> driverFunctions();
void failDriverCall(const DriverCall& call);
/// Returns the function that was failed; null if there were too few calls.
const char* stopFailing();

/// How many calls of `clBuildProgram` have returned.
std::size_t finishedBuilds();

}  // namespace rhizome::testing
