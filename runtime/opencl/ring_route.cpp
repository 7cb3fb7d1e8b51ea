// A device's own copy engine reaches only pinned memory at full speed, and pinning is slower than copying. So a little
// is pinned once, and every byte passes through it.
#include <algorithm>
#include <deque>
#include <utility>

#include "runtime/graph/memory.hpp"
#include "runtime/opencl/pinned_memory.hpp"
#include "runtime/opencl/route.hpp"

namespace rhizome::opencl {
namespace {

constexpr std::size_t ringSlots = 3;
constexpr std::uint64_t slotBytes = 16 << 20;

/// Pinned memory, and the last transfer that used it.
class PinnedSlot {
 public:
  explicit PinnedSlot(const cl::CommandQueue& queue) : queue_(queue), memory_(queue, slotBytes) {}

  [[nodiscard]] std::byte* bytes() const { return memory_.bytes(); }

  void startUpload(const cl::Buffer& to, std::span<const Window> windows) {
    for (const Window& window : windows)
      queue_.enqueueWriteBuffer(to, CL_FALSE, window.address(), window.bytes.size(), window.bytes.data(), nullptr,
                                &transfer_);
    queue_.flush();
  }

  void startDownload(const cl::Buffer& from, std::span<const Window> windows) {
    for (const Window& window : windows)
      queue_.enqueueReadBuffer(from, CL_FALSE, window.address(), window.bytes.size(), window.bytes.data(), nullptr,
                               &transfer_);
    queue_.flush();
  }

  void await() {
    if (transfer_()) std::exchange(transfer_, {}).wait();
  }

 private:
  const cl::CommandQueue& queue_;
  PinnedMemory memory_;
  cl::Event transfer_;
};

class RingRoute final : public Route {
 public:
  explicit RingRoute(cl::CommandQueue queue) : queue_(std::move(queue)) {}

  void send(const cl::Buffer& buffer, std::span<const graph::Stream> streams) override {
    for (const auto& [slot, windows] : cutIntoLoads(streams)) {
      slot->await();
      copyThrough(windows);
      slot->startUpload(buffer, windows);
    }
  }

  void receive(const cl::Buffer& buffer, std::span<const graph::Stream> streams) override {
    const std::vector<Load> loads = cutIntoLoads(streams);
    std::size_t started = 0;
    for (std::size_t next = 0; next < loads.size(); ++next) {
      for (; started < std::min(loads.size(), next + ringSlots); ++started)
        loads[started].slot->startDownload(buffer, loads[started].windows);
      loads[next].slot->await();
      copyThrough(loads[next].windows);
    }
  }

 private:
  /// What passes through a slot at one time.
  struct Load {
    PinnedSlot* slot;
    std::vector<Window> windows;
  };

  /// Nothing overlaps the first load or the last, so even a short transfer is cut into several.
  static std::uint64_t loadBytesFor(std::span<const graph::Stream> streams) {
    constexpr std::uint64_t fewestLoads = 8;
    constexpr std::uint64_t smallestLoad = 2 << 20;
    std::uint64_t total = 0;
    for (const graph::Stream& stream : streams) total += stream.size;
    return std::min(slotBytes, graph::alignUp(total / fewestLoads + 1, smallestLoad));
  }

  std::vector<Load> cutIntoLoads(std::span<const graph::Stream> streams) {
    constexpr std::uint64_t windowAlignment = 256;
    const std::uint64_t loadBytes = loadBytesFor(streams);
    std::vector<Load> loads;
    std::uint64_t filled = loadBytes;
    for (const graph::Stream& stream : streams) {
      for (std::uint64_t offset = 0; offset < stream.size;) {
        if (filled == loadBytes) {
          loads.push_back({&slotAt(loads.size() % ringSlots), {}});
          filled = 0;
        }
        const std::uint64_t size = std::min(stream.size - offset, loadBytes - filled);
        loads.back().windows.push_back({&stream, offset, {loads.back().slot->bytes() + filled, size}});
        offset += size;
        filled = graph::alignUp(filled + size, windowAlignment);
      }
    }
    return loads;
  }

  /// Slots are pinned as they are first needed.
  PinnedSlot& slotAt(std::size_t index) { return index < slots_.size() ? slots_[index] : slots_.emplace_back(queue_); }

  cl::CommandQueue queue_;
  std::deque<PinnedSlot> slots_;
};

}  // namespace

std::unique_ptr<Route> ringRoute(const cl::CommandQueue& queue) { return std::make_unique<RingRoute>(queue); }

}  // namespace rhizome::opencl
