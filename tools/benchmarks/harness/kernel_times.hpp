// Kernel times, checked and unchecked, beside hand-written OpenCL, CUDA and all host cores.
#pragma once

#include <cstddef>
#include <vector>

#include "tools/benchmarks/harness/table.hpp"

namespace rhizome::benchmark {

class KernelTimes {
 public:
  /// Measures the kernel at `index` of `checkedKernels()`.
  void measure(std::size_t index, const Setup& setup, Table& table);
  /// Prints the means of the kernels measured.
  void summarize(Table& table) const;

 private:
  std::vector<double> checked_, unchecked_;  ///< Times over hand-written OpenCL's.
};

}  // namespace rhizome::benchmark
