// The ways that large copies take between the host and a device's buffer. Both let every core share the copying.
#pragma once

#include <memory>
#include <vector>

#include "runtime/graph/transfers.hpp"
#include "runtime/opencl/api.hpp"

namespace rhizome::opencl {

/// Its lists are never empty. The streams' own memory is not used after a call has ended, even by an exception.
class Route {
 public:
  virtual ~Route() = default;
  virtual void send(const cl::Buffer& buffer, std::span<const graph::Stream> streams) = 0;
  virtual void receive(const cl::Buffer& buffer, std::span<const graph::Stream> streams) = 0;
};

/// For a device that shares the host's memory: maps the buffer, and copies straight to it or from it.
std::unique_ptr<Route> mappedRoute(const cl::CommandQueue& queue);
/// For any other: copies through a ring of pinned memory, one slot of which is in transit while the next is filled.
std::unique_ptr<Route> ringRoute(const cl::CommandQueue& queue);

/// Whether to take the mapped route. RHIZOME_TRANSFERS overrides what the device says of its memory.
bool sharesHostMemory(const cl::Device& device);

/// A part of a stream, and the host memory through which it passes.
struct Window {
  const graph::Stream* stream;
  std::uint64_t offset;
  std::span<std::byte> bytes;

  [[nodiscard]] std::uint64_t address() const { return stream->address + offset; }
};

/// Has the streams fill or empty their windows, in parallel.
void copyThrough(std::span<const Window> windows);

}  // namespace rhizome::opencl
