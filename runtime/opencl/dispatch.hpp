// One run of a kernel over a heap that is ready: where its stacks lie, its arguments, and its waves.
#pragma once

#include <chrono>
#include <cstdint>
#include <span>

#include "runtime/opencl/geometry.hpp"
#include "runtime/opencl/program_cache.hpp"
#include "runtime/opencl/queue.hpp"

namespace rhizome::opencl {

/// The kernel object, as the device sees it.
struct Self {
  std::uint64_t address = 0;
  std::span<const std::uint64_t> inputs;
  graph::Stretch marked = {};  ///< Only in a part of a split launch.
  std::uint64_t marksAddress = 0;
};

/// The first wave and the last.
struct Execution {
  cl::Event first;
  cl::Event last;

  /// By the device's clock, once the queue has finished.
  std::chrono::nanoseconds duration() const;
};

class Dispatch {
 public:
  /// Throws `DeviceError` if the device cannot run groups of the range's size.
  Dispatch(const format::Program& program, BuiltKernel& built, const DeviceInfo& device, const Range& range,
           const Room& room);
  /// Runs only some groups of a range of `size`.
  Dispatch(const format::Program& program, BuiltKernel& built, const DeviceInfo& device, const Extent& size,
           const Portion& portion, const Room& room);

  const Extent& group() const { return group_; }

  /// The first address after the stacks.
  std::uint64_t endAddress() const;

  /// Enqueues every item, or stops between waves once `hasFailed` says so.
  Execution start(Queue& queue, const cl::Buffer& heap, const Self& self, const std::function<bool()>& hasFailed) const;

 private:
  void setArguments(const Self& self, const Wave& wave) const;
  cl::Event enqueue(Queue& queue, const Wave& wave) const;

  const format::Code& code_;
  cl::Kernel& kernel_;
  const Room& room_;
  std::uint64_t stackBytes_;
  Extent size_;
  Extent group_;
  Extent groupCount_;
  std::vector<Waves> boxes_;
  std::size_t mostGroups_ = 0;  ///< In one wave.
  std::uint64_t stacksAddress_;
};

}  // namespace rhizome::opencl
