// A launch from start to end: serialize, upload, execute, check for a fault, download, update the host.
#pragma once

#include "format/heap.hpp"
#include "runtime/core/backend.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/opencl/dispatch.hpp"
#include "runtime/opencl/heap.hpp"

namespace rhizome::opencl {

class Launch {
 public:
  /// Serializes the graph, which needs no device.
  Launch(const graph::Subject& subject, BuiltKernel& built, const DeviceInfo& device, void* object, const Range& range,
         const Options& options);

  /// The caller must have the heap and the kernel to itself.
  detail::Launched run(Heap& heap, const cl::CommandQueue& queue) &&;

 private:
  /// Returns the buffer's header, once the items have run or one has failed.
  format::HeapHeader attempt(Heap& heap, const cl::CommandQueue& queue, const Room& room);
  void checkFits(std::uint64_t bytes) const;
  void readBack(const graph::Outcome& outcome);

  const graph::Subject& subject_;
  const format::Program& program_;
  BuiltKernel& built_;
  const DeviceInfo& device_;
  const Range& range_;
  const Options& options_;
  core::Stopwatch stopwatch_;
  graph::Snapshot snapshot_;
  std::uint64_t end_ = 0;  ///< Of the part of the buffer in use.
  detail::Launched result_;
};

}  // namespace rhizome::opencl
