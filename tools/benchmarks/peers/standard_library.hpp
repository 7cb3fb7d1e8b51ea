// libstdc++'s parallel algorithms as a peer, on all of the host's cores.
#pragma once

#include <memory>
#include <vector>

#include "tools/benchmarks/algorithm.hpp"

namespace rhizome::benchmark {

std::unique_ptr<AlgorithmLibrary> standardAlgorithms(const std::vector<unsigned>& input);

}  // namespace rhizome::benchmark
