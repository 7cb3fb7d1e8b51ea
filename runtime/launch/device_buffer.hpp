// The buffer of a launch or a mirror (see "format/heap.hpp"). It counts and times its transfers. New memory is slow to
// get and to touch, so a buffer leaves its memory with the device for the next one.
#pragma once

#include "runtime/launch/derived_copies.hpp"
#include "runtime/support/phase_timer.hpp"

namespace rhizome::runtime {

/// The device's mutex must be held while it is used or destroyed.
class DeviceBuffer final : public BufferSource {
 public:
  enum class Lifetime : std::uint8_t { OneLaunch, Mirror };

  DeviceBuffer(DeviceContext& device, PhaseTimer& timer, Lifetime lifetime)
      : device_(device), timer_(timer), lifetime_(lifetime), copies_(*this, device.info()) {}
  DeviceBuffer(const DeviceBuffer&) = delete;
  DeviceBuffer& operator=(const DeviceBuffer&) = delete;
  ~DeviceBuffer() override;

  /// Grows to at least `bytes`, and keeps the contents below `kept`.
  void reserve(std::uint64_t bytes, Address kept = 0);

  void upload(std::span<const Upload> uploads, std::span<const Stream> streams = {});
  void download(std::span<const Download> downloads, std::span<const Stream> streams) override;
  void zero(AddressRange part);
  void copy(AddressRange source, Address target);
  /// To and from other memory of the same device.
  void copyOut(AddressRange source, DeviceMemory& other, Address target);
  void copyIn(DeviceMemory& other, AddressRange source, Address target);

  [[nodiscard]] PhaseTimer& timer() { return timer_; }
  [[nodiscard]] DerivedCopies& copies() { return copies_; }

  /// Waits for all that has been queued on the device.
  void finish() {
    use([&](DeviceMemory& /*memory*/) { device_.finish(); });
  }
  /// Lets it be destroyed without the device's mutex, since no other buffer will then get its memory.
  void abandon() { isSound_ = false; }
  /// Starts an empty arena.
  void clearArena(Address arena, const format::ArenaHeader& header);

  /// Calls `action` with the memory, of which the derived copies learn nothing. If the driver fails in it, no other
  /// buffer will get that memory, which may have been left mapped, or never have had pages behind it.
  template <class Action>
  void use(Action action) {
    try {
      action(*memory_);
    } catch (const DriverError&) {
      isSound_ = false;
      throw;
    }
  }

 private:
  DeviceContext& device_;
  PhaseTimer& timer_;
  Lifetime lifetime_;
  std::unique_ptr<DeviceMemory> memory_;
  bool isSound_ = true;
  DerivedCopies copies_;
};

}  // namespace rhizome::runtime
