// Cuts a launch into parts, each of which is some work-groups and the objects that they need.
#pragma once

#include <memory>

#include "rhizome/detail/launch.hpp"
#include "runtime/marshal/snapshot.hpp"
#include "runtime/split/load_balancer.hpp"
#include "runtime/split/part_request.hpp"

namespace rhizome::runtime::split {

struct Part {
  std::size_t device = 0;
  Portion portion;
  std::shared_ptr<void> slice;         ///< The kernel object, if it is a piece of a batch.
  std::shared_ptr<Snapshot> snapshot;  ///< The parts of a `run` share one.
};

struct Partitioner {
  const TypeHandle& handle;
  std::span<const DeviceInfo> devices;
  const LoadBalancer& balancer;
  Rows rows;

  /// All items, for the first device.
  [[nodiscard]] Part whole(void* kernel, const Range& range) const;
  /// Each device gets the whole graph.
  [[nodiscard]] std::vector<Part> ofRange(void* kernel, const Range& range) const;
  /// Each gets its own kernels and what they reach, in as many pieces as its buffer needs.
  [[nodiscard]] std::vector<Part> ofBatch(const detail::AnyBatch& batch) const;
};

/// The request that runs a part whose snapshot is staged. Only a part that has others beside it needs marks.
PartRequest requestFor(const Part& part, const Range& range, const Options& options, bool isAlone);

}  // namespace rhizome::runtime::split
