#include "runtime/backends/opencl/kernel.hpp"

#include "runtime/backends/opencl/memory.hpp"
#include "runtime/backends/opencl/thread_stacks.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime::opencl {
namespace {

cl::NDRange itemsOf(const Extent& groups, const Extent& group) {
  return {groups[0] * group[0], groups[1] * group[1], groups[2] * group[2]};
}

}  // namespace

OpenclKernel::OpenclKernel(const DeviceInfo& device, Queue& queue, OpenclStopFlag& stopFlag, TypeHandle handle,
                           const format::Code& built, format::Switches switches, cl::Kernel kernel, BuildNotice notice)
    : CompiledKernel(built, kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(queue.device())),
      device_(device),
      queue_(queue),
      stopFlag_(stopFlag),
      handle_(std::move(handle)),
      kernel_(std::move(kernel)),
      shapes_(device, std::move(notice)),
      testsRange_(built.dimensions != 0 && (switches >> format::wholeGroupsSwitch & 1) == 0) {
  // Mesa ends its build at the first launch, and reports that as the kernel running.
  if (device.platform == "rusticl") buildByEmptyLaunch({1, 1, 1}, {1, 1, 1});
}

void OpenclKernel::checkGroup(std::size_t items) const {
  onDriver(device_, [&] { checkThreadStackFits(items, *handle_.program, code, kernel_, device_); });
}

void OpenclKernel::prepare(const Extent& groups, const Extent& group) {
  if (!wasLaunched_ && shapes_.needsBuild({{{}, groups}, group})) buildByEmptyLaunch(groups, group);
}

/// Launches a copy of the kernel whose arguments are all 0. Its range is then empty, so every item returns at once.
void OpenclKernel::buildByEmptyLaunch(const Extent& groups, const Extent& group) {
  if (!testsRange_) return;
  std::vector<KernelArgument> zeros;
  zeros.reserve(code.arguments.size());
  for (const format::Argument& argument : code.arguments)
    zeros.push_back({0, argument.size, argument.kind == format::Argument::Kind::StopFlag});
  onDriver(device_, [&] {
    cl::Kernel copy(kernel_.getInfo<CL_KERNEL_PROGRAM>(), code.entry.c_str());
    const cl::Buffer unused(queue_.context(), CL_MEM_READ_WRITE, sizeof(cl_ulong));
    setArguments(copy, unused, zeros, [&]() -> const cl::Buffer& { return unused; });
    const cl::CommandQueue queue(queue_.context(), queue_.device());
    shapes_.build({{{}, groups}, group}, [&] {
      queue.enqueueNDRangeKernel(copy, cl::NullRange, itemsOf(groups, group), itemsOf({1, 1, 1}, group));
      queue.finish();
    });
  });
}

void OpenclKernel::enqueue(DeviceMemory& buffer, std::span<const KernelArgument> arguments, const Wave& wave,
                           const Extent& group, bool isFirstWave, PhaseTimer& timer) {
  wasLaunched_ = true;
  const auto start = [&] {
    lastWave_ =
        queue_.run(kernel_, itemsOf(wave.firstGroup, group), itemsOf(wave.groups, group), itemsOf({1, 1, 1}, group));
  };
  const auto startAndAwaitBuild = [&] {
    start();
    queue_.flush();
    pollUntil([&] { return statusOf(lastWave_) <= CL_RUNNING; });
  };
  onDriver(device_, [&] {
    setArguments(kernel_, OpenclMemory::bufferOf(buffer), arguments,
                 [&]() -> const cl::Buffer& { return stopFlag_.buffer(); });
    const LaunchShape shape(wave, group);
    if (!shapes_.needsBuild(shape)) return start();
    queue_.finish();
    buildsBetweenWaves_ += buildWithDevice(timer, [&] { shapes_.build(shape, startAndAwaitBuild); });
  });
  if (!isFirstWave) return;
  firstWave_ = lastWave_;
  buildsBetweenWaves_ = {};
}

bool OpenclKernel::hasEnded() {
  return onDriver(device_, [&] {
    queue_.flush();
    return statusOf(lastWave_) <= CL_COMPLETE;
  });
}

std::chrono::nanoseconds OpenclKernel::duration() const {
  return onDriver(device_, [&] {
    const std::chrono::nanoseconds whole(lastWave_.getProfilingInfo<CL_PROFILING_COMMAND_END>() -
                                         firstWave_.getProfilingInfo<CL_PROFILING_COMMAND_START>());
    return whole - std::min(whole, buildsBetweenWaves_);
  });
}

void OpenclKernel::setArguments(cl::Kernel& kernel, const cl::Buffer& buffer, std::span<const KernelArgument> arguments,
                                const std::function<const cl::Buffer&()>& stopFlag) const {
  cl_uint place = 0;
  while (place < (code.takesBufferTwice ? 2U : 1U)) kernel.setArg(place++, buffer);
  for (const KernelArgument& argument : arguments) {
    if (argument.isStopFlag)
      kernel.setArg(place++, stopFlag());
    else
      kernel.setArg(place++, argument.size, &argument.value);
  }
}

}  // namespace rhizome::runtime::opencl
