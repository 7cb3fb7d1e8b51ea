// Where the device's memory is the host's, mapping it is free, and any staging would be a second copy.
#include "runtime/backends/opencl/copy_strategy.hpp"

namespace rhizome::runtime::opencl {
namespace {

class MappedCopy final : public CopyStrategy {
 public:
  explicit MappedCopy(Queue& queue) : queue_(queue) {}

  void send(const cl::Buffer& buffer, std::span<const Stream> streams) override { copy(buffer, streams, CL_MAP_WRITE); }
  void receive(const cl::Buffer& buffer, std::span<const Stream> streams) override {
    copy(buffer, streams, CL_MAP_READ);
  }

 private:
  void copy(const cl::Buffer& buffer, std::span<const Stream> streams, cl_map_flags access) const {
    AddressRange all = streams.front().onDevice;
    for (const Stream& stream : streams)
      all = {std::min(all.start, stream.onDevice.start), std::max(all.end, stream.onDevice.end)};
    std::byte* const mapped = queue_.map(buffer, access, all.start, all.size());
    try {
      ParallelCopy copying;
      for (const Stream& stream : streams)
        copying.add(
            {&stream, stream.onDevice.start, {mapped + (stream.onDevice.start - all.start), stream.onDevice.size()}});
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

std::unique_ptr<CopyStrategy> mappedCopy(Queue& queue) { return std::make_unique<MappedCopy>(queue); }

}  // namespace rhizome::runtime::opencl
