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

format::HeapHeader Heap::readHeader() {
  format::HeapHeader header{};
  read(std::array{graph::Download{format::headerAddress, std::as_writable_bytes(std::span(&header, 1))}});
  return header;
}

std::size_t Heap::clearArena(const Room& room) {
  const format::ArenaHeader header = room.arena();
  queue().zero(buffer_, room.arenaAddress() + sizeof header, header.regionOffset(0) - sizeof header);
  return write(std::array{graph::Upload{room.arenaAddress(), std::as_bytes(std::span(&header, 1))}});
}

}  // namespace rhizome::opencl
