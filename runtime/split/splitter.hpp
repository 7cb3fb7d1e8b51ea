// A split launch from start to end: divide, have a crew run the parts, and merge. Nothing on the host changes until
// every part has succeeded.
#pragma once

#include <map>
#include <mutex>

#include "runtime/split/crew.hpp"
#include "runtime/split/pace.hpp"

namespace rhizome::split {

/// Remembers how fast its crew's devices run each kernel. It may be used from any thread, if the crew may.
class Splitter {
 public:
  /// Throws `DeviceError` if the crew has no device, or has the host.
  explicit Splitter(Crew& crew);

  /// These take a range or a batch that is not empty, and fill in all of the `Stats` but the total.
  Stats run(const detail::AnyKernel& kernel, const Range& range, const Options& options);
  Stats runEach(const detail::AnyBatch& batch, const Options& options);

  /// The fraction of the last launch's work-groups that each device ran.
  [[nodiscard]] std::vector<double> shares() const;

 private:
  template <class Divide>
  Stats launch(const detail::AnyKernel& kernel, const Range& range, const Options& options, Divide divide);
  Pace& paceOf(const detail::Root* kernel);

  Crew& crew_;
  mutable std::mutex mutex_;
  std::map<const detail::Root*, Pace> paces_;
  std::vector<double> shares_;
};

}  // namespace rhizome::split
