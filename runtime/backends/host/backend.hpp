// Runs the host-compiled `gpuMethod` on all cores. It needs no OpenCL, and runs kernels that were not translated too.
#pragma once

#include "runtime/launch/backend.hpp"
#include "runtime/launch/console.hpp"

namespace rhizome::runtime::host {

detail::Backend& backend();

/// For `verify`: runs every item of a range that is not empty, with the group size, random numbers and time that
/// `device` had. If the kernel prints, it starts from `formats`, and its text is dropped. If items throw, one of the
/// exceptions comes out, and items that have not started may never run.
void runReference(const detail::AnyKernel& kernel, const Range& range, const Options& options, const RunResult& device,
                  const std::optional<ConsoleFormats>& formats);

}  // namespace rhizome::runtime::host
