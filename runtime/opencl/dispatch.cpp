// Enqueues a kernel wave by wave, with the arguments that "format/catalog.hpp" describes.
#include "runtime/opencl/dispatch.hpp"

#include <algorithm>
#include <bit>

#include "format/heap.hpp"
#include "runtime/core/extents.hpp"
#include "runtime/opencl/thread_stacks.hpp"

namespace rhizome::opencl {
namespace {

std::uint64_t stackBytesIn(const Room& room) { return core::roundUp(room.sizes().stackBytes, format::stackAlignment); }

Portion wholeOf(const Range& range, const format::Program& program, const BuiltKernel& built, const DeviceInfo& device,
                const Room& room) {
  const std::size_t limit =
      range.group() ? built.maxGroupSize : std::min(built.maxGroupSize, itemsPerGroup(stackBytesIn(room)));
  const Extent group = chooseGroup(range, program, *built.code, device, limit);
  return {group, {{{0, 0, 0}, core::groupsCovering(range.size(), group)}}};
}

}  // namespace

std::chrono::nanoseconds Execution::duration() const {
  return std::chrono::nanoseconds(last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  first.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

Dispatch::Dispatch(const format::Program& program, BuiltKernel& built, const DeviceInfo& device, const Range& range,
                   const Room& room)
    : Dispatch(program, built, device, range.size(), wholeOf(range, program, built, device, room), room) {}

Dispatch::Dispatch(const format::Program& program, BuiltKernel& built, const DeviceInfo& device, const Extent& size,
                   const Portion& portion, const Room& room)
    : code_(*built.code),
      kernel_(built.kernel),
      room_(room),
      stackBytes_(stackBytesIn(room)),
      size_(size),
      group_(portion.group),
      groupCount_(core::groupsCovering(size_, group_)) {
  checkGroupFits(group_, program, device, built.maxGroupSize);
  checkThreadStackFits(core::volume(group_), program, built, device);
  const std::size_t most = groupsPerWave(device, code_.groupBlockBytes + stackBytes_ * core::volume(group_),
                                         device.maxAllocation - std::min(device.maxAllocation, room.scratchAddress()));
  for (const Wave& box : portion.boxes)
    mostGroups_ = std::max(mostGroups_, boxes_.emplace_back(box.groups, most, box.firstGroup).groupsInLargest());
  stacksAddress_ = room.scratchAddress() + mostGroups_ * code_.groupBlockBytes;
}

std::uint64_t Dispatch::endAddress() const { return stacksAddress_ + mostGroups_ * core::volume(group_) * stackBytes_; }

Execution Dispatch::start(Queue& queue, const cl::Buffer& heap, const Self& self,
                          const std::function<bool()>& hasFailed) const {
  kernel_.setArg(0, heap);
  if (code_.takesBufferTwice) kernel_.setArg(1, heap);
  Execution execution;
  std::size_t started = 0;
  for (const Waves& waves : boxes_) {
    for (std::size_t index = 0; index < waves.count(); ++index, ++started) {
      // Asking drains the queue, so it is done ever more rarely.
      if (std::has_single_bit(started) && hasFailed()) return execution;
      setArguments(self, waves[index]);
      execution.last = enqueue(queue, waves[index]);
      if (started == 0) execution.first = execution.last;
    }
  }
  return execution;
}

void Dispatch::setArguments(const Self& self, const Wave& wave) const {
  using Kind = format::Argument::Kind;
  cl_uint place = code_.takesBufferTwice ? 2 : 1;
  const auto pass = [&](cl_ulong value) { kernel_.setArg(place++, value); };
  for (const format::Argument& argument : code_.arguments) {
    switch (argument.kind) {
      case Kind::Self: pass(self.address); break;
      case Kind::GlobalSize: pass(size_.at(argument.index)); break;
      case Kind::GroupCount: pass(groupCount_.at(argument.index)); break;
      case Kind::FirstGroup: pass(wave.firstGroup.at(argument.index)); break;
      case Kind::GroupBlocks: pass(room_.scratchAddress()); break;
      case Kind::Stacks: pass(stacksAddress_); break;
      case Kind::StackBytes: pass(stackBytes_); break;
      case Kind::Arena: pass(room_.arenaAddress()); break;
      case Kind::Output: pass(room_.outputAddress()); break;
      case Kind::OutputBytes: pass(room_.sizes().outputBytes); break;
      case Kind::MarkedStart: pass(self.marked.address); break;
      case Kind::MarkedBytes: pass(self.marked.size); break;
      case Kind::Marks: pass(self.marksAddress); break;
      case Kind::Input: kernel_.setArg(place++, argument.size, &self.inputs[argument.index]); break;
    }
  }
}

cl::Event Dispatch::enqueue(Queue& queue, const Wave& wave) const {
  const auto itemsOf = [&](const Extent& groups) {
    return cl::NDRange(groups[0] * group_[0], groups[1] * group_[1], groups[2] * group_[2]);
  };
  return queue.run(kernel_, itemsOf(wave.firstGroup), itemsOf(wave.groups), itemsOf({1, 1, 1}));
}

}  // namespace rhizome::opencl
