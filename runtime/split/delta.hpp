// Takes the difference between a device's buffer and what was sent to it, and puts the two together again.
#pragma once

#include <mutex>

#include "runtime/split/order.hpp"

namespace rhizome::split {

class DeltaRecorder {
 public:
  DeltaRecorder(std::span<const graph::Upload> uploads, Delta& delta) : uploads_(uploads), delta_(delta) {}

  /// A download that keeps only what differs.
  graph::Stream streamOf(const Stretch& stretch);

 private:
  void record(std::uint64_t address, std::span<const std::byte> window);

  std::span<const graph::Upload> uploads_;
  Delta& delta_;
  std::mutex mutex_;
};

/// Calls `visit(address, flips)` with the pieces of the delta's runs that lie in a stretch.
template <class AnyDelta, class Visit>
void forEachFlips(AnyDelta& delta, const Stretch& within, Visit visit) {
  auto run = delta.flips.upper_bound(within.address);
  if (run != delta.flips.begin()) --run;
  for (; run != delta.flips.end() && run->first < within.end(); ++run) {
    const std::uint64_t start = std::max(run->first, within.address);
    const std::uint64_t end = std::min(run->first + run->second.size(), within.end());
    if (start < end) visit(start, std::span(run->second).subspan(start - run->first, end - start));
  }
}

/// Reads as the device's buffer did. Both arguments must outlive it.
graph::Outcome outcomeOf(std::span<const graph::Upload> uploads, const Delta& delta);

}  // namespace rhizome::split
