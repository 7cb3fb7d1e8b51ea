// A device's own copy engine reaches only pinned memory at full speed, and pinning is slower than copying. So a little
// is pinned once, and every byte passes through it.
#include <algorithm>
#include <deque>

#include "runtime/backends/opencl/copy_strategy.hpp"

namespace rhizome::runtime::opencl {
namespace {

constexpr std::size_t ringSlots = 3;
constexpr std::uint64_t slotBytes = 16 << 20;

/// Pinned memory, and the last transfer that used it.
struct PinnedSlot {
  explicit PinnedSlot(Queue& queue) : memory(queue, slotBytes) {}

  PinnedMemory memory;
  Queue::Mark transfer = 0;
};

class RingCopy final : public CopyStrategy {
 public:
  explicit RingCopy(Queue& queue) : queue_(queue) {}

  void send(const cl::Buffer& buffer, std::span<const Stream> streams) override {
    for (const auto& [slot, windows, copying] : cutIntoLoads(streams)) {
      queue_.await(slot->transfer);
      copying.run();
      for (const Window& window : windows) queue_.write(buffer, window.address, window.bytes);
      slot->transfer = queue_.flush();
    }
  }

  void receive(const cl::Buffer& buffer, std::span<const Stream> streams) override {
    const std::vector<Load> loads = cutIntoLoads(streams);
    std::size_t started = 0;
    for (std::size_t next = 0; next < loads.size(); ++next) {
      for (; started < std::min(loads.size(), next + ringSlots); ++started) {
        for (const Window& window : loads[started].windows) queue_.read(buffer, window.address, window.bytes);
        loads[started].slot->transfer = queue_.flush();
      }
      queue_.await(loads[next].slot->transfer);
      loads[next].copying.run();
    }
  }

 private:
  /// What passes through a slot at one time.
  struct Load {
    PinnedSlot* slot;
    std::vector<Window> windows;
    ParallelCopy copying;
  };

  /// Nothing overlaps the first load or the last, so even a short transfer is cut into several.
  static std::uint64_t loadBytesFor(std::span<const Stream> streams) {
    constexpr std::uint64_t fewestLoads = 8;
    constexpr std::uint64_t smallestLoad = 2 << 20;
    std::uint64_t total = 0;
    for (const Stream& stream : streams) total += stream.onDevice.size();
    return std::min(slotBytes, alignUp(total / fewestLoads + 1, smallestLoad));
  }

  std::vector<Load> cutIntoLoads(std::span<const Stream> streams) {
    constexpr std::uint64_t windowAlignment = 256;
    const std::uint64_t loadBytes = loadBytesFor(streams);
    std::vector<Load> loads;
    std::uint64_t filled = loadBytes;
    for (const Stream& stream : streams) {
      for (Address next = stream.onDevice.start; next < stream.onDevice.end;) {
        if (filled == loadBytes) {
          loads.push_back({&slotAt(loads.size() % ringSlots), {}, {}});
          filled = 0;
        }
        const std::uint64_t size = std::min(stream.onDevice.end - next, loadBytes - filled);
        Load& load = loads.back();
        load.windows.push_back({&stream, next, {load.slot->memory.bytes() + filled, size}});
        load.copying.add(load.windows.back());
        next += size;
        filled = alignUp(filled + size, windowAlignment);
      }
    }
    return loads;
  }

  /// Slots are pinned as they are first needed.
  PinnedSlot& slotAt(std::size_t index) { return index < slots_.size() ? slots_[index] : slots_.emplace_back(queue_); }

  Queue& queue_;
  std::deque<PinnedSlot> slots_;
};

}  // namespace

std::unique_ptr<CopyStrategy> ringCopy(Queue& queue) { return std::make_unique<RingCopy>(queue); }

}  // namespace rhizome::runtime::opencl
