// Cuts a launch into parts, each of which is some work-groups and the objects that they need.
#pragma once

#include <memory>

#include "rhizome/detail/launch.hpp"
#include "runtime/graph/snapshot.hpp"
#include "runtime/split/pace.hpp"

namespace rhizome::split {

struct Part {
  std::size_t device = 0;
  opencl::Portion portion;
  std::shared_ptr<void> slice;                ///< The kernel object, if it is a piece of a batch.
  std::shared_ptr<graph::Snapshot> snapshot;  ///< The parts of a `run` share one.
};

struct Division {
  const graph::Subject& subject;
  std::span<const DeviceInfo> devices;
  const Pace& pace;

  /// Each device gets the whole graph.
  [[nodiscard]] std::vector<Part> ofRange(void* kernel, const Range& range) const;
  /// Each gets its own kernels and what they reach, in as many pieces as its buffer needs.
  [[nodiscard]] std::vector<Part> ofBatch(const detail::AnyBatch& batch) const;
};

}  // namespace rhizome::split
