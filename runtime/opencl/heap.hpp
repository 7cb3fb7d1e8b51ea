// The device's one buffer (see "format/heap.hpp"), and copies to and from it.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/graph/snapshot.hpp"
#include "runtime/opencl/api.hpp"

namespace rhizome::opencl {

/// Serves one launch at a time, and keeps its memory for the next. No copy is under way when a call has ended, even by
/// an exception.
class Heap {
 public:
  Heap(cl::Context context, cl::CommandQueue queue, std::size_t maxBytes);

  /// Makes room for `bytes`. What the buffer held may be lost.
  void reserve(std::size_t bytes);
  const cl::Buffer& buffer() const { return buffer_; }

  /// Fills with zeros. Both numbers are multiples of 8.
  void clear(std::uint64_t address, std::uint64_t size);
  /// Both return the number of bytes copied.
  std::size_t write(std::span<const graph::Upload> uploads);
  std::size_t read(std::span<const graph::Download> downloads);

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  std::size_t maxBytes_;
  cl::Buffer buffer_;
  std::size_t capacity_ = 0;
};

}  // namespace rhizome::opencl
