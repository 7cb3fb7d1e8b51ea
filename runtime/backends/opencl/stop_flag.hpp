// A device's stop flag, which is a small buffer of its own. OpenCL does not promise that a running kernel sees a change
// to a buffer, nor that the change is made before the kernel ends, so a trial decides whether it is used.
#pragma once

#include "runtime/backends/opencl/program_builder.hpp"
#include "runtime/backends/opencl/queue.hpp"
#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::opencl {

/// A CPU reads it from the host's memory. Any other device has it in its own, and a second queue writes it there.
class OpenclStopFlag final : public StopFlag {
 public:
  OpenclStopFlag(Queue& queue, ProgramBuilder& builder, const DeviceInfo& device)
      : queue_(queue), builder_(builder), device_(device) {}

  /// A kernel that polls needs it even if the flag does not work. It then stays zero.
  [[nodiscard]] const cl::Buffer& buffer();
  /// The first call makes the trial. Like `buffer`, it throws `cl::Error`.
  [[nodiscard]] bool works();

  void raise() override { set(1); }
  void lower() override { set(0); }

 private:
  struct alignas(4096) Page {
    cl_uint word = 0;
  };

  [[nodiscard]] bool isInHostMemory() const { return device_.type == DeviceType::Cpu; }
  void set(cl_uint value);
  bool passesTrial();

  Queue& queue_;
  ProgramBuilder& builder_;
  const DeviceInfo& device_;
  std::unique_ptr<Page> page_;
  cl::Buffer buffer_;
  cl::CommandQueue sideQueue_;
  std::optional<bool> works_;
};

}  // namespace rhizome::runtime::opencl
