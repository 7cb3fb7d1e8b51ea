#include "runtime/backends/opencl/transfer_engine.hpp"

#include <cstring>
#include <utility>

#include "runtime/launch/device_context.hpp"

namespace rhizome::runtime::opencl {
namespace {

constexpr std::size_t smallCopyBytes = DeviceMemory::smallTransferBytes;

template <class Byte>
bool isSmall(std::span<const Transfer<Byte>> transfers) {
  std::size_t total = 0;
  for (const Transfer<Byte>& transfer : transfers) total += transfer.bytes.size();
  return total <= smallCopyBytes;
}

template <class Byte>
std::vector<Stream> allAsStreams(std::span<const Transfer<Byte>> transfers, std::span<const Stream> streams) {
  std::vector<Stream> all(streams.begin(), streams.end());
  for (const Transfer<Byte>& transfer : transfers) {
    const auto copy = [&transfer](Address address, std::span<std::byte> window) {
      if constexpr (std::is_const_v<Byte>)
        std::memcpy(window.data(), &transfer.bytes[address - transfer.address], window.size());
      else
        std::memcpy(&transfer.bytes[address - transfer.address], window.data(), window.size());
    };
    all.push_back({transfer.onDevice(), copy});
  }
  return all;
}

}  // namespace

TransferEngine::TransferEngine(const cl::Context& context, const cl::Device& device)
    : queue_(context, device),
      isMapped_(sharesHostMemory(device)),
      strategy_(isMapped_ ? mappedCopy(queue_) : ringCopy(queue_)),
      pinned_(queue_, smallCopyBytes) {}

cl::Buffer TransferEngine::allocate(std::size_t bytes) const {
  const cl_mem_flags place = isMapped_ ? CL_MEM_ALLOC_HOST_PTR : 0;
  return {queue_.context(), CL_MEM_READ_WRITE | place, bytes};
}

void TransferEngine::upload(const cl::Buffer& buffer, std::span<const Upload> uploads,
                            std::span<const Stream> streams) {
  if (streams.empty() && isSmall(uploads)) {
    for (const Upload& upload : uploads) uploadSmall(buffer, upload);
    return;
  }
  strategy_->send(buffer, allAsStreams(uploads, streams));
  queue_.finish();  // So that the time counts as the upload's.
}

void TransferEngine::download(const cl::Buffer& buffer, std::span<const Download> downloads,
                              std::span<const Stream> streams) {
  if (streams.empty() && isSmall(downloads)) {
    if (!downloads.empty()) downloadSmall(buffer, downloads);
    return;
  }
  strategy_->receive(buffer, allAsStreams(downloads, streams));
  queue_.finish();
}

void TransferEngine::uploadSmall(const cl::Buffer& buffer, const Upload& upload) {
  if (pinnedInUse_ + upload.bytes.size() > smallCopyBytes) {
    queue_.finish();
    pinnedInUse_ = 0;
  }
  std::byte* const copy = pinned_.bytes() + std::exchange(pinnedInUse_, pinnedInUse_ + upload.bytes.size());
  std::memcpy(copy, upload.bytes.data(), upload.bytes.size());
  queue_.write(buffer, upload.address, {copy, upload.bytes.size()});
}

/// The queue keeps its order, so the uploads are done with the pinned memory by then, and only the last read need be
/// awaited.
void TransferEngine::downloadSmall(const cl::Buffer& buffer, std::span<const Download> downloads) {
  pinnedInUse_ = smallCopyBytes;
  std::byte* next = pinned_.bytes();
  for (const Download& download : downloads) {
    queue_.read(buffer, download.address, {next, download.bytes.size()}, /*waits=*/&download == &downloads.back());
    next += download.bytes.size();
  }
  next = pinned_.bytes();
  for (const Download& download : downloads)
    std::memcpy(download.bytes.data(), std::exchange(next, next + download.bytes.size()), download.bytes.size());
  pinnedInUse_ = 0;
}

}  // namespace rhizome::runtime::opencl
