// Boost.Compute as a peer: its vectors, its `copy`, and the job's hand-written kernel.
#pragma once

#include "tools/benchmarks/harness/measure.hpp"

namespace rhizome::benchmark {

/// The device's vectors are allocated once, beforehand.
Contestant boostCompute(const Device& device, const Job& job);

}  // namespace rhizome::benchmark
