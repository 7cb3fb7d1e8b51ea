#include "runtime/backends/opencl/queue.hpp"

namespace rhizome::runtime::opencl {
namespace {

constexpr std::size_t mostUnchecked = 1024;

/// Waits for a command, and returns its error or `CL_COMPLETE`.
cl_int outcomeOf(const cl::Event& event) {
  const cl_int status = statusOf(event);
  if (status <= CL_COMPLETE) return status;
  const cl_int waited = clWaitForEvents(1, &event());
  if (waited == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return statusOf(event);
  if (waited != CL_SUCCESS) throw cl::Error(waited, "clWaitForEvents");
  return CL_COMPLETE;
}

}  // namespace

Queue::Queue(const cl::Context& context, const cl::Device& device)
    : context_(context),
      device_(device),
      queue_(context, device, CL_QUEUE_PROFILING_ENABLE),
      unchecked_(mostUnchecked) {}

template <class Enqueue>
void Queue::issue(const char* name, Enqueue enqueue) {
  if (unchecked_.full()) await(issued_ - mostUnchecked / 2);
  cl::Event event;
  try {
    enqueue(&event);
  } catch (const cl::Error&) {
    abandon();
    throw;
  }
  unchecked_.push_back({name, std::move(event)});
  ++issued_;
}

void Queue::write(const cl::Buffer& to, std::uint64_t address, std::span<const std::byte> bytes) {
  issue("clEnqueueWriteBuffer", [&](cl::Event* event) {
    queue_.enqueueWriteBuffer(to, CL_FALSE, address, bytes.size(), bytes.data(), nullptr, event);
  });
}

void Queue::read(const cl::Buffer& from, std::uint64_t address, std::span<std::byte> bytes, bool waits) {
  issue("clEnqueueReadBuffer", [&](cl::Event* event) {
    queue_.enqueueReadBuffer(from, CL_FALSE, address, bytes.size(), bytes.data(), nullptr, event);
  });
  if (waits) finish();  // On NVIDIA's driver, that returns sooner than a blocking read.
}

void Queue::copy(const cl::Buffer& from, std::uint64_t source, const cl::Buffer& to, std::uint64_t target,
                 std::uint64_t size) {
  issue("clEnqueueCopyBuffer",
        [&](cl::Event* event) { queue_.enqueueCopyBuffer(from, to, source, target, size, nullptr, event); });
}

/// A wide pattern is faster, but must divide both numbers.
void Queue::zero(const cl::Buffer& buffer, std::uint64_t address, std::uint64_t size) {
  issue("clEnqueueFillBuffer", [&](cl::Event* event) {
    if ((address | size) % sizeof(cl_ulong) == 0)
      queue_.enqueueFillBuffer(buffer, cl_ulong{0}, address, size, nullptr, event);
    else
      queue_.enqueueFillBuffer(buffer, cl_uchar{0}, address, size, nullptr, event);
  });
}

std::byte* Queue::map(const cl::Buffer& buffer, cl_map_flags access, std::uint64_t address, std::uint64_t size) {
  void* mapped = nullptr;
  issue("clEnqueueMapBuffer", [&](cl::Event* event) {
    mapped = queue_.enqueueMapBuffer(buffer, CL_TRUE, access, address, size, nullptr, event);
  });
  finish();
  return static_cast<std::byte*>(mapped);
}

void Queue::unmap(const cl::Buffer& buffer, std::byte* mapped) {
  issue("clEnqueueUnmapMemObject",
        [&](cl::Event* event) { queue_.enqueueUnmapMemObject(buffer, mapped, nullptr, event); });
}

cl::Event Queue::run(const cl::Kernel& kernel, const cl::NDRange& offset, const cl::NDRange& items,
                     const cl::NDRange& group) {
  issue("clEnqueueNDRangeKernel",
        [&](cl::Event* event) { queue_.enqueueNDRangeKernel(kernel, offset, items, group, nullptr, event); });
  return unchecked_.back().event;
}

void Queue::setProfiling(bool isWanted) {
  if (isWanted == isProfiling_) return;
  finish();
  if (!otherQueue_()) otherQueue_ = cl::CommandQueue(context_, device_);
  std::swap(queue_(), otherQueue_());
  isProfiling_ = isWanted;
}

Queue::Mark Queue::flush() {
  if (const cl_int status = clFlush(queue_()); status != CL_SUCCESS) {
    abandon();
    throw cl::Error(status, "clFlush");
  }
  return issued_;
}

void Queue::await(Mark mark) {
  try {
    for (; issued_ - unchecked_.size() < mark; unchecked_.pop_front())
      if (const cl_int status = outcomeOf(unchecked_.front().event); status != CL_COMPLETE)
        throw cl::Error(status, unchecked_.front().name);
  } catch (const cl::Error&) {
    abandon();
    throw;
  }
}

void Queue::abandon() noexcept {
  clFinish(queue_());
  unchecked_.clear();
}

}  // namespace rhizome::runtime::opencl
