// Copies to and from buffers: small copies with as few calls of the driver as possible, large ones by a `Route`.
#pragma once

#include <cstddef>
#include <span>

#include "runtime/opencl/pinned_memory.hpp"
#include "runtime/opencl/route.hpp"

namespace rhizome::opencl {

/// The queue of a device, with the means to copy through it. A device's heaps may share one, and then take turns.
/// The caller's memory is not used after a call has ended, even by an exception.
class Courier {
 public:
  Courier(const cl::Context& context, const cl::Device& device);

  [[nodiscard]] Queue& queue() { return queue_; }
  /// A buffer of the kind that its copies reach fastest.
  [[nodiscard]] cl::Buffer allocate(std::size_t bytes) const;

  /// Whether a read is one that takes no route.
  static bool isSmall(std::span<const graph::Download> downloads);
  /// All return the number of bytes copied. A small upload is not waited for, since the queue keeps it in order.
  std::size_t write(const cl::Buffer& buffer, std::span<const graph::Upload> uploads);
  /// The streams lie after the downloads.
  std::size_t read(const cl::Buffer& buffer, std::span<const graph::Download> downloads,
                   std::span<const graph::Stream> streams = {});
  std::size_t send(const cl::Buffer& buffer, std::span<const graph::Stream> streams);

 private:
  void post(const cl::Buffer& buffer, const graph::Upload& upload);
  void fetch(const cl::Buffer& buffer, std::span<const graph::Download> downloads);

  Queue queue_;
  bool isMapped_;
  std::unique_ptr<Route> route_;
  PinnedMemory mailbox_;    ///< Small copies pass through it.
  std::size_t posted_ = 0;  ///< How much of it uploads may still be using.
};

}  // namespace rhizome::opencl
