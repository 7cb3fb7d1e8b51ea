// Sizes the device's buffer and moves bytes through the command queue.
#include "runtime/opencl/heap.hpp"

#include <algorithm>
#include <utility>

namespace rhizome::opencl {
namespace {

template <class Extent, class Enqueue>
std::size_t copyAll(const cl::CommandQueue& queue, std::span<const Extent> extents, Enqueue enqueue) {
  std::size_t bytes = 0;
  try {
    for (const Extent& extent : extents) {
      enqueue(extent);
      bytes += extent.bytes.size();
    }
  } catch (const cl::Error&) {
    clFinish(queue());  // The earlier copies use memory that is about to be freed.
    throw;
  }
  if (bytes != 0) queue.finish();
  return bytes;
}

}  // namespace

Heap::Heap(cl::Context context, cl::CommandQueue queue, std::size_t maxBytes)
    : context_(std::move(context)), queue_(std::move(queue)), maxBytes_(maxBytes) {}

void Heap::reserve(std::size_t bytes) {
  constexpr std::size_t smallest = std::size_t{1} << 20;
  constexpr std::size_t alwaysKept = std::size_t{256} << 20;
  const bool wasteful = capacity_ > alwaysKept && capacity_ / 8 > bytes;
  if (bytes <= capacity_ && !wasteful) return;

  // The old buffer goes first, since both together may not fit. The slack serves a graph that grows a little.
  buffer_ = cl::Buffer();
  capacity_ = 0;
  const std::size_t capacity = std::min(std::max(bytes + bytes / 16, smallest), maxBytes_);
  buffer_ = cl::Buffer(context_, CL_MEM_READ_WRITE, capacity);
  capacity_ = capacity;
}

void Heap::clear(std::uint64_t address, std::uint64_t size) {
  queue_.enqueueFillBuffer(buffer_, cl_ulong{0}, address, size);
}

std::size_t Heap::write(std::span<const graph::Upload> uploads) {
  return copyAll(queue_, uploads, [&](const graph::Upload& upload) {
    queue_.enqueueWriteBuffer(buffer_, CL_FALSE, upload.address, upload.bytes.size(), upload.bytes.data());
  });
}

std::size_t Heap::read(std::span<const graph::Download> downloads) {
  return copyAll(queue_, downloads, [&](const graph::Download& download) {
    queue_.enqueueReadBuffer(buffer_, CL_FALSE, download.address, download.bytes.size(), download.bytes.data());
  });
}

}  // namespace rhizome::opencl
