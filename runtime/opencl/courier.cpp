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

Courier::Courier(const cl::Context& context, const cl::Device& device)
    : queue_(context, device),
      isMapped_(sharesHostMemory(device)),
      route_(isMapped_ ? mappedRoute(queue_) : ringRoute(queue_)),
      mailbox_(queue_, smallCopyBytes) {}

cl::Buffer Courier::allocate(std::size_t bytes) const {
  const cl_mem_flags place = isMapped_ ? CL_MEM_ALLOC_HOST_PTR : 0;
  return {queue_.context(), CL_MEM_READ_WRITE | place, bytes};
}

bool Courier::isSmall(std::span<const graph::Download> downloads) { return totalBytes(downloads) <= smallCopyBytes; }

std::size_t Courier::write(const cl::Buffer& buffer, std::span<const graph::Upload> uploads) {
  const std::size_t total = totalBytes(uploads);
  if (total > smallCopyBytes) return send(buffer, streamsOf(uploads));
  for (const graph::Upload& upload : uploads) post(buffer, upload);
  return total;
}

std::size_t Courier::read(const cl::Buffer& buffer, std::span<const graph::Download> downloads,
                          std::span<const graph::Stream> streams) {
  if (streams.empty() && isSmall(downloads)) {
    if (!downloads.empty()) fetch(buffer, downloads);
    return totalBytes(downloads);
  }
  std::vector<graph::Stream> all = streamsOf(downloads);
  all.insert(all.end(), streams.begin(), streams.end());
  route_->receive(buffer, all);
  queue_.finish();
  return totalBytes(all);
}

std::size_t Courier::send(const cl::Buffer& buffer, std::span<const graph::Stream> streams) {
  if (streams.empty()) return 0;
  route_->send(buffer, streams);
  queue_.finish();  // So that the time counts as the upload's.
  return totalBytes(streams);
}

void Courier::post(const cl::Buffer& buffer, const graph::Upload& upload) {
  if (posted_ + upload.bytes.size() > smallCopyBytes) {
    queue_.finish();
    posted_ = 0;
  }
  std::byte* const copy = mailbox_.bytes() + std::exchange(posted_, posted_ + upload.bytes.size());
  std::memcpy(copy, upload.bytes.data(), upload.bytes.size());
  queue_.write(buffer, upload.address, {copy, upload.bytes.size()});
}

/// The queue keeps its order, so the uploads are done with the mailbox by then, and only the last read need be awaited.
void Courier::fetch(const cl::Buffer& buffer, std::span<const graph::Download> downloads) {
  posted_ = smallCopyBytes;
  std::byte* next = mailbox_.bytes();
  for (const graph::Download& download : downloads.first(downloads.size() - 1))
    queue_.read(buffer, download.address, {std::exchange(next, next + download.bytes.size()), download.bytes.size()});
  queue_.readNow(buffer, downloads.back().address, {next, downloads.back().bytes.size()});
  next = mailbox_.bytes();
  for (const graph::Download& download : downloads)
    std::memcpy(download.bytes.data(), std::exchange(next, next + download.bytes.size()), download.bytes.size());
  posted_ = 0;
}

}  // namespace rhizome::opencl
