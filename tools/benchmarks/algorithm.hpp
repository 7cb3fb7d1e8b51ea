// The parallel algorithms that are timed, and what each library does to take part. nvcc reads this file too.
#pragma once

#include <cstddef>
#include <vector>

namespace rhizome::benchmark {

enum class Algorithm {
  Reduce,            ///< Returns the sum of the input, modulo 2^32.
  ExclusiveScan,     ///< From the input to the output.
  CopyIf,            ///< The odd numbers, from the input to the output. Returns how many there are.
  Sort,              ///< The output, in place, in the default order, which allows a radix sort.
  SortByComparison,  ///< The same, with a function that the library cannot look into.
};

/// One library's algorithms, on an input and an output of the same length that stay on its device. Each call returns
/// when the device has finished.
class AlgorithmLibrary {
 public:
  virtual ~AlgorithmLibrary() = default;

  virtual void copyInputToOutput() = 0;
  /// Returns 0 for an algorithm that has no value.
  virtual std::size_t run(Algorithm algorithm) = 0;
  /// Brings the output to the host.
  virtual std::vector<unsigned> output() = 0;
};

}  // namespace rhizome::benchmark
