// The kernels over objects, beside what an expert writes on flat arrays.
#pragma once

#include <vector>

#include "tools/benchmarks/harness/table.hpp"
#include "tools/benchmarks/object_job.hpp"

namespace rhizome::benchmark {

/// Kernel times on data that stays on the device.
class ObjectTimes {
 public:
  void measure(const NamedObjectJob& named, const Setup& setup, Table& table);
  /// Prints the mean of the kernels measured.
  void summarize(Table& table) const;

 private:
  std::vector<double> ratios_;  ///< Times over hand-written OpenCL's.
};

/// `Device::run` beside flattening by hand, from the host's objects to the host's objects.
void objectsEndToEnd(const NamedObjectJob& named, const Setup& setup, Table& table);

}  // namespace rhizome::benchmark
