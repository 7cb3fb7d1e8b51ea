#include "runtime/opencl/heap.hpp"

#include <algorithm>

namespace rhizome::opencl {

void Heap::reserve(std::size_t bytes) {
  constexpr std::size_t smallest = std::size_t{1} << 20;
  constexpr std::size_t alwaysKept = std::size_t{256} << 20;
  const bool wasteful = capacity_ > alwaysKept && capacity_ / 8 > bytes;
  if (bytes <= capacity_ && !wasteful) return;

  // The old buffer goes first, since both together may not fit. The slack serves a graph that grows a little.
  release();
  const std::size_t capacity = std::min(std::max(bytes + bytes / 16, smallest), maxBytes_);
  buffer_ = courier_.allocate(capacity);
  capacity_ = capacity;
}

void Heap::release() {
  capacity_ = 0;
  buffer_ = cl::Buffer();
}

}  // namespace rhizome::opencl
