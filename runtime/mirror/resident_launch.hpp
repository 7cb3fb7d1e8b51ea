// A launch on objects that are on the device already. If it runs out of room, what it wrote is put back from a copy on
// the device, and it runs again.
#pragma once

#include "runtime/mirror/routines.hpp"
#include "runtime/opencl/backend.hpp"

namespace rhizome::mirror {

void launch(Store& store, Routines& routines, const opencl::Workbench& bench, const detail::MirroredKernel& call,
            const Range& range, const Options& options);

}  // namespace rhizome::mirror
