// A split launch from start to end: divide, have the workers run the parts, and merge. Nothing on the host changes
// until every part has succeeded.
#pragma once

#include <map>
#include <mutex>

#include "runtime/launch/backend.hpp"
#include "runtime/split/load_balancer.hpp"
#include "runtime/split/worker_pool.hpp"

namespace rhizome::runtime::split {

/// Remembers how fast its devices run each kernel. It may be used from any thread, if its workers may.
class Splitter {
 public:
  /// Throws `DeviceError` if the pool has no device, or has the host.
  explicit Splitter(WorkerPool& workers);

  /// These take a range or a batch that is not empty, and fill in all of the `Stats` but the total.
  RunResult run(const detail::AnyKernel& kernel, const Range& range, const Options& options);
  RunResult runEach(const detail::AnyBatch& batch, const Options& options);

  /// The fraction of the last launch's work-groups that each device ran.
  [[nodiscard]] std::vector<double> shares() const;

 private:
  template <class Divide>
  RunResult launch(const detail::AnyKernel& kernel, const Range& range, const Options& options, Divide divide);
  LoadBalancer& balancerOf(const detail::Root* kernel);

  WorkerPool& workers_;
  mutable std::mutex mutex_;
  std::map<const detail::Root*, LoadBalancer> balancers_;
  std::vector<double> shares_;
};

}  // namespace rhizome::runtime::split
