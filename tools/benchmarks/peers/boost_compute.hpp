// Boost.Compute as a peer: its vectors and its `copy` around a job's hand-written kernel, and its algorithms.
#pragma once

#include "tools/benchmarks/algorithm.hpp"
#include "tools/benchmarks/harness/measure.hpp"

namespace rhizome::benchmark {

/// The device's vectors are allocated once, beforehand.
Contestant boostCompute(const Device& device, const Job& job);

std::unique_ptr<AlgorithmLibrary> boostAlgorithms(const Device& device, const std::vector<unsigned>& input);

}  // namespace rhizome::benchmark
