// Picks the fastest version of a kernel that is right for a launch, up to `RHIZOME_MAX_VERSION`.
#pragma once

#include "rhizome/range.hpp"
#include "runtime/graph/effects.hpp"

namespace rhizome::opencl {

const format::Code& chooseVersion(const format::Program& program, const graph::Forecast& forecast, const Range& range);

}  // namespace rhizome::opencl
