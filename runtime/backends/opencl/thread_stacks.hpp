// PoCL runs a work-group on one thread. In a kernel with barriers it keeps the private memory of all the items on that
// thread's stack, and crashes if they do not fit. Its threads take the process's default size, which may be 2 MiB.
#pragma once

#include <cstddef>

#include "format/catalog.hpp"
#include "rhizome/device_info.hpp"
#include "runtime/backends/opencl/api.hpp"

namespace rhizome::runtime::opencl {

/// Raises the default size of new threads' stacks while it lives. Hold one while a driver may start its threads.
class LargeThreadStacks {
 public:
  LargeThreadStacks();
  LargeThreadStacks(const LargeThreadStacks&) = delete;
  LargeThreadStacks& operator=(const LargeThreadStacks&) = delete;
  ~LargeThreadStacks();

 private:
  std::size_t previousBytes_ = 0;  ///< 0 if the default was left alone.
};

/// Throws `DeviceError` if a group of `items` would overflow the driver's stack. That is left to threads that Rhizome
/// did not see start: the program used OpenCL before it, or the device runs kernels on the thread that launches them.
void checkThreadStackFits(std::size_t items, const format::Program& program, const format::Code& code,
                          const cl::Kernel& kernel, const DeviceInfo& device);

}  // namespace rhizome::runtime::opencl
