// Picks the fastest version of a kernel that is right for a launch, up to `RHIZOME_MAX_VERSION`.
#pragma once

#include "rhizome/options.hpp"
#include "rhizome/range.hpp"
#include "runtime/marshal/access_summary.hpp"

namespace rhizome::runtime {

/// A launch with guarded ranges has only one. Throws `KernelFault` if its fixed frames alone pass the cap on the stack.
const format::Code& chooseVersion(const format::Program& program, const AccessSummary& accesses, const Range& range,
                                  bool isGuarded, const Options& options = {});

/// The one that `chooseVersion` gives a launch whose objects do not overlap, and whose indices are in range.
const format::Code& likeliestVersion(const format::Program& program);

/// As `Stats::version` gives it. The guarded version counts as the general one.
std::uint32_t numberOfVersion(const format::Program& program, const format::Code& code);

}  // namespace rhizome::runtime
