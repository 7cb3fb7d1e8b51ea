// A launch from start to end: serialize, upload, execute, check for a fault, download, update the host.
#pragma once

#include "format/heap.hpp"
#include "runtime/core/backend.hpp"
#include "runtime/core/stopwatch.hpp"
#include "runtime/graph/claim.hpp"
#include "runtime/graph/snapshot.hpp"
#include "runtime/opencl/dispatch.hpp"
#include "runtime/opencl/heap.hpp"

namespace rhizome::opencl {

class Launch {
 public:
  /// Claims and serializes the graph and builds the kernel, for which it must not hold the device.
  Launch(const graph::Subject& subject, ProgramCache& programs, const DeviceInfo& device, void* object,
         const Range& range, const Options& options, graph::Rows rows);

  /// The caller must have the heap and the kernel to itself. Gives nothing, and leaves the host as it was, if the
  /// rows were packed and the kernel changed the graph's shape.
  std::optional<detail::Launched> run(Heap& heap) &&;

 private:
  /// Returns the buffer's header, once the items have run or one has failed.
  format::HeapHeader attempt(Heap& heap, const Room& room);
  void upload(Heap& heap, const Room& room);
  void finish(Heap& heap);

  const graph::Subject& subject_;
  const format::Program& program_;
  BuiltKernel* built_ = nullptr;
  const DeviceInfo& device_;
  const Range& range_;
  const Options& options_;
  core::Stopwatch stopwatch_;
  std::optional<graph::Snapshot> snapshot_;
  graph::Claim claim_;
  std::uint64_t end_ = 0;  ///< Of the part of the buffer in use.
  detail::Launched result_;
};

}  // namespace rhizome::opencl
