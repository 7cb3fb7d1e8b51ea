#include "runtime/opencl/courier.hpp"

#include <cstring>
#include <utility>

namespace rhizome::opencl {
namespace {

/// Up to this, one thread's copy is quicker than a route.
constexpr std::size_t smallCopyBytes = 256 * 1024;

template <class Byte>
std::size_t totalBytes(std::span<const graph::Extent<Byte>> extents) {
  std::size_t total = 0;
  for (const graph::Extent<Byte>& extent : extents) total += extent.bytes.size();
  return total;
}

std::size_t totalBytes(std::span<const graph::Stream> streams) {
  std::size_t total = 0;
  for (const graph::Stream& stream : streams) total += stream.size;
  return total;
}

template <class Byte>
std::vector<graph::Stream> streamsOf(std::span<const graph::Extent<Byte>> extents) {
  std::vector<graph::Stream> streams;
  for (const graph::Extent<Byte>& extent : extents) {
    const auto copy = [host = extent.bytes.data()](std::uint64_t offset, std::span<std::byte> window) {
      if constexpr (std::is_const_v<Byte>)
        std::memcpy(window.data(), host + offset, window.size());
      else
        std::memcpy(host + offset, window.data(), window.size());
    };
    streams.push_back({extent.address, extent.bytes.size(), copy});
  }
  return streams;
}

}  // namespace

Courier::Courier(cl::CommandQueue queue)
    : queue_(std::move(queue)),
      isMapped_(sharesHostMemory(queue_.getInfo<CL_QUEUE_DEVICE>())),
      route_(isMapped_ ? mappedRoute(queue_) : ringRoute(queue_)),
      mailbox_(queue_, smallCopyBytes) {}

cl::Buffer Courier::allocate(std::size_t bytes) const {
  const cl_mem_flags place = isMapped_ ? CL_MEM_ALLOC_HOST_PTR : 0;
  return {queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_READ_WRITE | place, bytes};
}

bool Courier::isSmall(std::span<const graph::Download> downloads) { return totalBytes(downloads) <= smallCopyBytes; }

std::size_t Courier::write(const cl::Buffer& buffer, std::span<const graph::Upload> uploads) {
  const std::size_t total = totalBytes(uploads);
  if (total > smallCopyBytes) return send(buffer, streamsOf(uploads));
  for (const graph::Upload& upload : uploads) post(buffer, upload);
  return total;
}

std::size_t Courier::read(const cl::Buffer& buffer, std::span<const graph::Download> downloads) {
  const std::size_t total = totalBytes(downloads);
  if (total > smallCopyBytes) return receive(buffer, streamsOf(downloads));
  if (total != 0) fetch(buffer, downloads);
  return total;
}

std::size_t Courier::send(const cl::Buffer& buffer, std::span<const graph::Stream> streams) {
  if (streams.empty()) return 0;
  route_->send(buffer, streams);
  queue_.finish();  // So that the time counts as the upload's.
  return totalBytes(streams);
}

std::size_t Courier::receive(const cl::Buffer& buffer, std::span<const graph::Stream> streams) {
  if (!streams.empty()) route_->receive(buffer, streams);
  return totalBytes(streams);
}

void Courier::post(const cl::Buffer& buffer, const graph::Upload& upload) {
  if (posted_ + upload.bytes.size() > smallCopyBytes) {
    queue_.finish();
    posted_ = 0;
  }
  std::byte* const copy = mailbox_.bytes() + std::exchange(posted_, posted_ + upload.bytes.size());
  std::memcpy(copy, upload.bytes.data(), upload.bytes.size());
  queue_.enqueueWriteBuffer(buffer, CL_FALSE, upload.address, upload.bytes.size(), copy);
}

/// The queue keeps its order, so the uploads are done with the mailbox by then, and only the last read need be awaited.
void Courier::fetch(const cl::Buffer& buffer, std::span<const graph::Download> downloads) {
  posted_ = smallCopyBytes;
  std::byte* next = mailbox_.bytes();
  for (const graph::Download& download : downloads)
    queue_.enqueueReadBuffer(buffer, &download == &downloads.back(), download.address, download.bytes.size(),
                             std::exchange(next, next + download.bytes.size()));
  next = mailbox_.bytes();
  for (const graph::Download& download : downloads)
    std::memcpy(download.bytes.data(), std::exchange(next, next + download.bytes.size()), download.bytes.size());
  posted_ = 0;
}

}  // namespace rhizome::opencl
