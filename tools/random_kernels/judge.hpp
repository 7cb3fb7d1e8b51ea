// Compares what a device makes of one kernel and one graph with what the host does.
#pragma once

#include "tally.hpp"
#include "trial.hpp"

namespace random_kernels {

/// Tries each way to launch, with each version that is valid, specialized by force and not. Prints a line for each
/// finding.
void judge(const Case& kernel, std::size_t graph, const rhizome::DeviceGroup& group, Tally& tally);

}  // namespace random_kernels
