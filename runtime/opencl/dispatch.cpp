// Enqueues a kernel wave by wave, with the arguments that "format/catalog.hpp" describes.
#include "runtime/opencl/dispatch.hpp"

#include <algorithm>
#include <bit>

#include "format/heap.hpp"
#include "runtime/core/extents.hpp"

namespace rhizome::opencl {

std::chrono::nanoseconds Execution::duration() const {
  return std::chrono::nanoseconds(last.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                  first.getProfilingInfo<CL_PROFILING_COMMAND_START>());
}

Dispatch::Dispatch(const format::Program& program, BuiltKernel& built, const DeviceInfo& device, const Range& range,
                   const Room& room)
    : code_(*built.code),
      kernel_(built.kernel),
      room_(room),
      stackBytes_(core::roundUp(room.sizes().stackBytes, format::stackAlignment)),
      size_(range.size()),
      group_(
          chooseGroup(range, program, code_, device,
                      range.group() ? built.maxGroupSize : std::min(built.maxGroupSize, itemsPerGroup(stackBytes_)))),
      groupCount_(core::groupsCovering(size_, group_)),
      waves_(groupCount_, groupsPerWave(device, code_.groupBlockBytes + stackBytes_ * core::volume(group_),
                                        device.maxAllocation - std::min(device.maxAllocation, room.scratchAddress()))),
      stacksAddress_(room.scratchAddress() + waves_.groupsInLargest() * code_.groupBlockBytes) {}

std::uint64_t Dispatch::endAddress() const {
  return stacksAddress_ + waves_.groupsInLargest() * core::volume(group_) * stackBytes_;
}

Execution Dispatch::start(Queue& queue, const cl::Buffer& heap, const Self& self,
                          const std::function<bool()>& hasFailed) const {
  kernel_.setArg(0, heap);
  if (code_.takesBufferTwice) kernel_.setArg(1, heap);
  cl::Event first;
  cl::Event last;
  for (std::size_t index = 0; index < waves_.count(); ++index) {
    // Asking drains the queue, so it is done ever more rarely.
    if (std::has_single_bit(index) && hasFailed()) break;
    setArguments(self, waves_[index]);
    last = enqueue(queue, waves_[index]);
    if (index == 0) first = last;
  }
  return {first, last};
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
