// A built kernel, and how its waves are enqueued.
#pragma once

#include <atomic>

#include "runtime/backends/opencl/launch_shapes.hpp"
#include "runtime/backends/opencl/stop_flag.hpp"
#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::opencl {

class OpenclKernel final : public CompiledKernel {
 public:
  /// `notice` has timed the build so far.
  OpenclKernel(const DeviceInfo& device, Queue& queue, OpenclStopFlag& stopFlag, TypeHandle handle,
               const format::Code& built, format::Switches switches, cl::Kernel kernel, BuildNotice notice);

  void checkGroup(std::size_t items) const override;
  void prepare(const Extent& groups, const Extent& group) override;
  void enqueue(DeviceMemory& buffer, std::span<const KernelArgument> arguments, const Wave& wave, const Extent& group,
               bool isFirstWave, PhaseTimer& timer) override;
  [[nodiscard]] bool hasEnded() override;
  [[nodiscard]] std::chrono::nanoseconds duration() const override;

 private:
  void buildByEmptyLaunch(const Extent& groups, const Extent& group);
  void setArguments(cl::Kernel& kernel, const cl::Buffer& buffer, std::span<const KernelArgument> arguments,
                    const std::function<const cl::Buffer&()>& stopFlag) const;

  const DeviceInfo& device_;
  Queue& queue_;
  OpenclStopFlag& stopFlag_;
  TypeHandle handle_;  ///< Keeps `code` alive, and so its address from being used for another program.
  cl::Kernel kernel_;
  LaunchShapes shapes_;
  bool testsRange_;  ///< Not a kernel with barriers, nor a variant for whole groups.
  std::atomic<bool> wasLaunched_ = false;
  cl::Event firstWave_;
  cl::Event lastWave_;
  std::chrono::nanoseconds buildsBetweenWaves_{};
};

}  // namespace rhizome::runtime::opencl
