// A device's buffer (see "format/heap.hpp"), and copies to and from it.
#pragma once

#include "format/heap.hpp"
#include "runtime/opencl/courier.hpp"
#include "runtime/opencl/room.hpp"

namespace rhizome::opencl {

/// Serves one launch at a time, and keeps its memory for the next.
class Heap {
 public:
  Heap(Courier& courier, std::size_t maxBytes) : courier_(courier), maxBytes_(maxBytes) {}

  /// Makes room for `bytes`. What the buffer held may be lost.
  void reserve(std::size_t bytes);
  /// Gives the memory back.
  void release();
  const cl::Buffer& buffer() const { return buffer_; }
  Queue& queue() { return courier_.queue(); }

  format::HeapHeader readHeader();
  /// Returns the number of bytes sent.
  std::size_t clearArena(const Room& room);

  /// As in `Courier`.
  std::size_t write(std::span<const graph::Upload> uploads) { return courier_.write(buffer_, uploads); }
  std::size_t read(std::span<const graph::Download> downloads, std::span<const graph::Stream> streams = {}) {
    return courier_.read(buffer_, downloads, streams);
  }
  std::size_t send(std::span<const graph::Stream> streams) { return courier_.send(buffer_, streams); }

 private:
  Courier& courier_;
  std::size_t maxBytes_;
  cl::Buffer buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace rhizome::opencl
