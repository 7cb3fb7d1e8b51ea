// Where the device's memory is the host's, mapping it is free, and any staging would be a second copy.
#include <utility>

#include "runtime/opencl/route.hpp"

namespace rhizome::opencl {
namespace {

class MappedRoute final : public Route {
 public:
  explicit MappedRoute(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  void send(const cl::Buffer& buffer, std::span<const graph::Stream> streams) override {
    copy(buffer, streams, CL_MAP_WRITE);
  }
  void receive(const cl::Buffer& buffer, std::span<const graph::Stream> streams) override {
    copy(buffer, streams, CL_MAP_READ);
  }

 private:
  void copy(const cl::Buffer& buffer, std::span<const graph::Stream> streams, cl_map_flags access) const {
    const std::uint64_t start = streams.front().address;
    const std::uint64_t end = streams.back().address + streams.back().size;
    auto* const mapped = static_cast<std::byte*>(queue_.enqueueMapBuffer(buffer, CL_TRUE, access, start, end - start));
    try {
      std::vector<Window> windows;
      for (const graph::Stream& stream : streams)
        windows.push_back({&stream, 0, {mapped + (stream.address - start), stream.size}});
      copyThrough(windows);
    } catch (...) {
      queue_.enqueueUnmapMemObject(buffer, mapped);
      throw;
    }
    queue_.enqueueUnmapMemObject(buffer, mapped);
  }

  cl::CommandQueue queue_;
};

}  // namespace

std::unique_ptr<Route> mappedRoute(const cl::CommandQueue& queue) { return std::make_unique<MappedRoute>(queue); }

}  // namespace rhizome::opencl
