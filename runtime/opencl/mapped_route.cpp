// Where the device's memory is the host's, mapping it is free, and any staging would be a second copy.
#include "runtime/opencl/route.hpp"

namespace rhizome::opencl {
namespace {

class MappedRoute final : public Route {
 public:
  explicit MappedRoute(Queue& queue) : queue_(queue) {}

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
    std::byte* const mapped = queue_.map(buffer, access, start, end - start);
    try {
      Copying copying;
      for (const graph::Stream& stream : streams)
        copying.add({&stream, 0, {mapped + (stream.address - start), stream.size}});
      copying.run();
    } catch (...) {
      queue_.unmap(buffer, mapped);
      throw;
    }
    queue_.unmap(buffer, mapped);
  }

  Queue& queue_;
};

}  // namespace

std::unique_ptr<Route> mappedRoute(Queue& queue) { return std::make_unique<MappedRoute>(queue); }

}  // namespace rhizome::opencl
