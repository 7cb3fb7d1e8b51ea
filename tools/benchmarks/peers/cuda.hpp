// CUDA as a peer. It is loaded at run time, so that the benchmark can be built on a machine without nvcc.
#pragma once

#include <string>

#include "tools/benchmarks/harness/measure.hpp"
#include "tools/benchmarks/peers/cuda_peer.hpp"

namespace rhizome::benchmark {

class CudaLibrary {
 public:
  /// Throws if the library or a CUDA device is missing. It stays loaded until the process ends.
  explicit CudaLibrary(const std::string& path);

  const char* deviceName() const { return deviceName_; }
  bool has(const char* kernel) const { return has_(kernel); }
  Contestant running(const char* kernel, const Job& job) const;
  std::unique_ptr<AlgorithmLibrary> algorithms(const std::vector<unsigned>& input) const;

 private:
  const char* deviceName_ = nullptr;
  decltype(&cudaPeerHas) has_;
  decltype(&cudaPeerRun) run_;
  decltype(&cudaPeerAlgorithms) algorithms_;
};

}  // namespace rhizome::benchmark
