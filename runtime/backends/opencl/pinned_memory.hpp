// Host memory that a device's copy engine reaches directly. It is slow to get, so a little is kept and used again.
#pragma once

#include <cstddef>

#include "runtime/backends/opencl/queue.hpp"

namespace rhizome::runtime::opencl {

/// It stays mapped for as long as its device is open, which is until the process ends.
class PinnedMemory {
 public:
  PinnedMemory(Queue& queue, std::size_t size)
      : buffer_(queue.context(), CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR, size),
        bytes_(queue.map(buffer_, CL_MAP_READ | CL_MAP_WRITE, 0, size)) {}

  [[nodiscard]] std::byte* bytes() const { return bytes_; }

 private:
  cl::Buffer buffer_;
  std::byte* bytes_;
};

}  // namespace rhizome::runtime::opencl
