// Picks the fastest version of a kernel that is right for a launch, up to `RHIZOME_MAX_VERSION`.
#pragma once

#include "rhizome/range.hpp"
#include "runtime/graph/effects.hpp"

namespace rhizome::opencl {

/// A launch with guarded ranges has only one.
const format::Code& chooseVersion(const format::Program& program, const graph::Forecast& forecast, const Range& range,
                                  bool isGuarded);

/// As `Stats::version` gives it. The guarded version counts as the general one.
std::uint32_t numberOfVersion(const format::Program& program, const format::Code& code);

}  // namespace rhizome::opencl
