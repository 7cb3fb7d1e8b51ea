// Host memory that a device's copy engine reaches directly. It is slow to get, so a little is kept and used again.
#pragma once

#include <cstddef>
#include <utility>

#include "runtime/opencl/api.hpp"

namespace rhizome::opencl {

class PinnedMemory {
 public:
  PinnedMemory(cl::CommandQueue queue, std::size_t size)
      : queue_(std::move(queue)),
        buffer_(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size),
        bytes_(
            static_cast<std::byte*>(queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size))) {}
  PinnedMemory(const PinnedMemory&) = delete;
  PinnedMemory& operator=(const PinnedMemory&) = delete;
  ~PinnedMemory() {
    clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  [[nodiscard]] std::byte* bytes() const { return bytes_; }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::byte* bytes_;
};

}  // namespace rhizome::opencl
