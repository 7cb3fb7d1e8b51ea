#include "runtime/backends/opencl/thread_stacks.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <sys/resource.h>

#include "rhizome/errors.hpp"
#include "runtime/support/drivers.hpp"

namespace rhizome::runtime::opencl {
namespace {

/// 16 KiB for each item of PoCL's largest group: the translator's 6 KiB of private variables, and the values that the
/// driver saves at barriers. Pages that are never touched cost only addresses.
constexpr std::size_t largeStackBytes = std::size_t{64} << 20;

/// A group that needs less than this is not worth a question to the driver.
constexpr std::size_t smallGroupBytes = std::size_t{512} << 10;

std::size_t defaultStackBytes() {
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) return 0;
  std::size_t bytes = 0;
  pthread_attr_getstacksize(&attributes, &bytes);
  pthread_attr_destroy(&attributes);
  return bytes;
}

void setDefaultStackBytes(std::size_t bytes) {
  pthread_attr_t attributes;
  if (pthread_getattr_default_np(&attributes) != 0) return;
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
}

/// Under `ulimit -v` or `-d`, large stacks could keep the driver's threads from starting.
bool isAddressSpaceLimited() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  return all.rlim_cur != RLIM_INFINITY || data.rlim_cur != RLIM_INFINITY;
}

/// A native kernel. Its argument is the address of a `size_t`, which gets the size of the thread's stack.
void CL_CALLBACK measureStack(void* argument) {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
  pthread_attr_getstacksize(&attributes, *static_cast<std::size_t**>(argument));
  pthread_attr_destroy(&attributes);
}

/// Of the thread on which the driver would run `kernel`; the largest number if that cannot be told.
std::size_t driverStackBytes(const cl::Kernel& kernel) {
  const cl::Context context = kernel.getInfo<CL_KERNEL_CONTEXT>();
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().at(0);
  std::size_t bytes = SIZE_MAX;
  if ((device.getInfo<CL_DEVICE_EXECUTION_CAPABILITIES>() & CL_EXEC_NATIVE_KERNEL) == 0) return bytes;
  std::size_t* answer = &bytes;
  const cl::CommandQueue queue(context, device);
  queue.enqueueNativeKernel(measureStack, {&answer, sizeof answer});
  queue.finish();
  return bytes;
}

}  // namespace

LargeThreadStacks::LargeThreadStacks() {
  const std::size_t bytes = defaultStackBytes();
  if (bytes == 0 || bytes >= largeStackBytes || isAddressSpaceLimited()) return;
  previousBytes_ = bytes;
  setDefaultStackBytes(largeStackBytes);
}

LargeThreadStacks::~LargeThreadStacks() {
  if (previousBytes_ != 0) setDefaultStackBytes(previousBytes_);
}

void checkThreadStackFits(std::size_t items, const format::Program& program, const format::Code& code,
                          const cl::Kernel& kernel, const DeviceInfo& device) {
  const std::size_t needed = items * code.barrierPrivateBytes;
  if (needed < smallGroupBytes || !isPoclCpu(device)) return;
  constexpr std::size_t driversOwnBytes = std::size_t{64} << 10;
  if (const std::size_t available = driverStackBytes(kernel); needed + driversOwnBytes > available)
    throw DeviceError(
        fmt::format("a work-group of {} items of {} keeps {} bytes of locals across barriers, but {} runs it on a "
                    "stack of {}; use a smaller group, or raise 'ulimit -s' to a larger number",
                    items, program.name, needed, device.name, available));
}

}  // namespace rhizome::runtime::opencl
