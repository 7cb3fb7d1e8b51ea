// The two ways to make large copies between the host and a device's buffer. Both let every core share the copying.
#pragma once

#include <memory>
#include <vector>

#include "runtime/backends/opencl/queue.hpp"
#include "runtime/marshal/transfers.hpp"

namespace rhizome::runtime::opencl {

/// Its lists are never empty. The streams' own memory is not used after a call has ended, even by an exception. Once it
/// has copied a byte, only the driver can make it fail.
class CopyStrategy {
 public:
  virtual ~CopyStrategy() = default;
  virtual void send(const cl::Buffer& buffer, std::span<const Stream> streams) = 0;
  virtual void receive(const cl::Buffer& buffer, std::span<const Stream> streams) = 0;
};

/// For a device that shares the host's memory: maps the buffer, and copies straight to it or from it.
std::unique_ptr<CopyStrategy> mappedCopy(Queue& queue);
/// For any other: copies through a ring of pinned memory, one slot of which is in transit while the next is filled.
std::unique_ptr<CopyStrategy> ringCopy(Queue& queue);

/// Whether to copy by mapping. RHIZOME_TRANSFERS overrides what the device says of its memory.
bool sharesHostMemory(const cl::Device& device);

/// A part of a stream, and the host memory through which it passes.
struct Window {
  const Stream* stream;
  Address address;
  std::span<std::byte> bytes;
};

/// The copying through some windows, cut into tasks for all cores.
class ParallelCopy {
 public:
  void add(const Window& window);
  /// Has the streams fill or empty their windows.
  void run() const;

 private:
  std::vector<Window> tasks_;
};

}  // namespace rhizome::runtime::opencl
