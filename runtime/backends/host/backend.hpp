// Runs the host-compiled `gpuMethod` on all cores. It needs neither OpenCL nor the translator's tables.
#pragma once

#include "runtime/launch/backend.hpp"

namespace rhizome::runtime::host {

detail::Backend& backend();

/// Runs every item of a range that is not empty; they see `group` as their work-group size. If items throw, one of
/// the exceptions comes out, and items that have not started may never run.
void runItems(const detail::AnyKernel& kernel, const Range& range, const Extent& group, const Options& options);

}  // namespace rhizome::runtime::host
