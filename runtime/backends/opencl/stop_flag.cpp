#include "runtime/backends/opencl/stop_flag.hpp"

#include "runtime/support/cancellation.hpp"
#include "runtime/support/log.hpp"

namespace rhizome::runtime::opencl {
namespace {

constexpr const char* trialSource = R"(
kernel void awaitFlag(volatile global uint* flag, global uint* seen, ulong turns) {
  const uint atStart = *flag;
  uint atEnd = atStart;
  while (atEnd == 0 && turns-- > 0) atEnd = *flag;
  if (get_global_id(0) == 0) vstore2((uint2)(atStart, atEnd), 0, seen);
}
)";

}  // namespace

const cl::Buffer& OpenclStopFlag::buffer() {
  if (buffer_()) return buffer_;
  if (!page_) page_ = std::make_unique<Page>();
  const cl_mem_flags place = isInHostMemory() ? CL_MEM_USE_HOST_PTR : CL_MEM_COPY_HOST_PTR;
  return buffer_ = cl::Buffer(queue_.context(), CL_MEM_READ_ONLY | place, sizeof(Page), page_.get());
}

void OpenclStopFlag::set(cl_uint value) try {
  if (page_->word == value) return;
  if (!isInHostMemory()) sideQueue_.enqueueWriteBuffer(buffer_, CL_TRUE, 0, sizeof value, &value);
  std::atomic_ref(page_->word).store(value);
} catch (const cl::Error& error) {
  throw DriverError(device_.name + ": " + failureText(error));
}

bool OpenclStopFlag::works() {
  if (works_) return *works_;
  works_ = passesTrial();
  lower();
  // A driver that keeps a copy of the host's memory may have copied the raised flag.
  if (!*works_) buffer_ = cl::Buffer();
  logger().debug("{} stops kernels with {}", device_.name, *works_ ? "a flag" : "a budget of turns");
  return *works_;
}

/// Raises the flag under a kernel that waits for it. The kernel gives up in the end, later each time.
bool OpenclStopFlag::passesTrial() {
  using namespace std::chrono_literals;
  using Clock = Cancellation::Clock;
  format::Program program;
  program.name = "the trial of the stop flag";
  format::Code code;
  code.entry = "awaitFlag";
  code.source = trialSource;
  cl::Kernel kernel = builder_.build(program, code, 0);
  std::array<cl_uint, 2> seen{};
  const cl::Buffer results(queue_.context(), CL_MEM_WRITE_ONLY, sizeof seen);
  kernel.setArg(0, buffer());
  kernel.setArg(1, results);
  if (!isInHostMemory()) sideQueue_ = cl::CommandQueue(queue_.context(), queue_.device());
  // The write must get through while the device is full.
  const std::size_t items = isInHostMemory() ? 1 : std::size_t{device_.computeUnits} * 2048;

  std::chrono::nanoseconds delay = 1ms;
  int longTrials = 0;
  for (cl_ulong turns = 1 << 12; longTrials < 3 && delay < 1s && turns < 1ULL << 36;) {
    lower();
    kernel.setArg(2, turns);
    const Clock::time_point start = Clock::now();
    const cl::Event event = queue_.run(kernel, cl::NullRange, cl::NDRange(items), cl::NullRange);
    queue_.flush();
    if (isInHostMemory()) pollUntil([&] { return statusOf(event) <= CL_RUNNING; });
    pollUntil([&, since = Clock::now()] { return statusOf(event) <= CL_COMPLETE || Clock::now() - since >= delay; });
    raise();
    queue_.read(results, 0, std::as_writable_bytes(std::span(seen)), /*waits=*/true);
    const auto [atStart, atEnd] = seen;
    if (atStart == 0 && atEnd != 0) return true;
    // The first may be long because the driver compiles.
    if (Clock::now() - start > delay + 100ms) ++longTrials;
    if (atStart != 0)
      delay *= 4;
    else
      turns *= 4;
  }
  return false;
}

}  // namespace rhizome::runtime::opencl
