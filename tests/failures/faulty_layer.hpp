// A layer of the OpenCL loader, between the runtime and a real driver. OPENCL_LAYERS must name it.
// With FAULTY_LARGEST_BUFFER, each device says that its largest buffer has that many bytes.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rhizome::testing {

enum class Failing : std::uint8_t {
  AtOnce,  ///< The call returns CL_OUT_OF_RESOURCES.
  Later,   ///< The command is accepted and never runs, and its event has that status.
};

/// Counts from 0, from now on, the calls that can fail in that way.
void failDriverCall(std::size_t ordinal, Failing way);
/// Returns the function that was failed; null if there were too few calls.
const char* stopFailing();

}  // namespace rhizome::testing
