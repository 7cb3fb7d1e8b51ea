// Copies to and from buffers: small copies with as few calls of the driver as possible, large ones by a `CopyStrategy`.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/backends/opencl/copy_strategy.hpp"

namespace rhizome::runtime::opencl {

/// The queue of a device, with the means to copy through it.
class TransferEngine {
 public:
  TransferEngine(const cl::Context& context, const cl::Device& device);

  [[nodiscard]] Queue& queue() { return queue_; }
  /// A buffer of the kind that its copies reach fastest.
  [[nodiscard]] cl::Buffer allocate(std::size_t bytes) const;

  /// As in `DeviceMemory`.
  void upload(const cl::Buffer& buffer, std::span<const Upload> uploads, std::span<const Stream> streams);
  void download(const cl::Buffer& buffer, std::span<const Download> downloads, std::span<const Stream> streams);

 private:
  void uploadSmall(const cl::Buffer& buffer, const Upload& upload);
  void downloadSmall(const cl::Buffer& buffer, std::span<const Download> downloads);

  Queue queue_;
  bool isMapped_;
  std::unique_ptr<CopyStrategy> strategy_;
  PinnedMemory pinned_;          ///< Small copies pass through it.
  std::size_t pinnedInUse_ = 0;  ///< How much of it uploads may still be using.
};

}  // namespace rhizome::runtime::opencl
