// The launch loop. It runs a kernel until it completes or faults, and starts again with more scratch memory whenever it
// runs out. `Device::run`, a mirror and each part of a split launch differ only in their `LaunchInput`.
#pragma once

#include "format/console.hpp"
#include "format/environment.hpp"
#include "format/heap.hpp"
#include "runtime/launch/device_buffer.hpp"
#include "runtime/launch/known_blocks.hpp"
#include "runtime/support/cancellation.hpp"

namespace rhizome::runtime {

struct LaunchRequest {
  const TypeHandle& kernel;
  const format::Code& code;  ///< The version that `chooseVersion` gave.
  const Range& range;
  const Options& options;
  Address self;                           ///< The kernel object, on the device.
  std::span<const std::uint64_t> inputs;  ///< The values of `format::Effects::inputs`.
  std::span<const AddressRange> arrays;   ///< As in `AccessSummary`.
  std::span<const KnownBlock> blocks;     ///< For a sanitized kernel.
  const format::Environment& environment;
  Cancellation* cancellation = nullptr;  ///< Null unless it is possible.
  // Only for a part of a split launch.
  const Portion* portion = nullptr;
  AddressRange marked = {};  ///< Atomic operations there leave a mark (see "format/marks.hpp").
  Address marksAddress = 0;
  const format::HostStreamWords* hostStreams = nullptr;  ///< Of the process that will print.

  [[nodiscard]] std::uint64_t itemCount() const { return portion ? portion->itemCount() : range.itemCount(); }
};

/// How the objects get into the buffer before each attempt.
class LaunchInput : public KernelReach {
 public:
  /// Whether they stay for later launches.
  [[nodiscard]] virtual bool isResident() const = 0;
  /// Puts them there ahead of `prepare`, so that copies can be derived from them. `space` then has room for those.
  virtual DeviceBuffer& send() = 0;
  virtual BufferSpace& space() = 0;
  /// The first address after them; a multiple of 256.
  [[nodiscard]] virtual Address end() const = 0;
  /// Lets an input whose arena outlives the launch put it in place of the scratch memory's own.
  virtual void placeArena(ScratchLayout& /*scratch*/) {}
  /// Says that any attempt may have to be undone, whatever the kernel does.
  virtual void expectRewinds() {}
  /// Says that the launch has ended without the device's mutex.
  virtual void abandon() {}
  /// Makes the buffer ready for an attempt that uses it up to `end`.
  virtual DeviceBuffer& prepare(const ScratchLayout& scratch, Address end) = 0;
  /// Waits for the attempt, and returns the buffer's header.
  virtual format::HeapHeader await(const ScratchLayout& scratch, bool mayFail) = 0;
  /// Undoes an attempt that ran out of scratch memory or turns. Returns whether the same sizes are worth another try.
  virtual bool rewind(format::Reason::Kind /*lack*/) { return false; }
};

/// The input of a launch that sends its whole graph for each attempt.
class UploadedInput : public LaunchInput, private BufferSpace {
 public:
  UploadedInput(DeviceBuffer& buffer, Address end, std::span<const Upload> uploads,
                std::span<const Stream> streams = {}, std::vector<AddressRange> zeroed = {})
      : buffer_(buffer), end_(end), uploads_(uploads), streams_(streams), zeroed_(std::move(zeroed)) {}

  [[nodiscard]] bool mayAccess(AddressRange /*part*/) const override { return true; }
  [[nodiscard]] bool mayWrite(AddressRange /*part*/) const override { return true; }
  [[nodiscard]] bool isResident() const override { return false; }
  DeviceBuffer& send() override;
  BufferSpace& space() override { return *this; }
  [[nodiscard]] Address end() const override { return end_; }
  void abandon() override { buffer_.abandon(); }
  DeviceBuffer& prepare(const ScratchLayout& scratch, Address end) override;
  format::HeapHeader await(const ScratchLayout& /*scratch*/, bool /*mayFail*/) override {
    return buffer_.downloadValue<format::HeapHeader>(format::headerAddress);
  }

 protected:
  DeviceBuffer& buffer_;

 private:
  [[nodiscard]] Address top() const override { return end_; }
  AddressRange allocate(std::uint64_t size) override {
    return AddressRange::of(std::exchange(end_, end_ + size), size);
  }
  void free(AddressRange /*allocation*/) override {}

  Address end_;
  bool isSent_ = false;  ///< For the attempt to come.
  std::span<const Upload> uploads_;
  std::span<const Stream> streams_;
  std::vector<AddressRange> zeroed_;
};

/// How the last attempt ended.
struct Completion {
  format::FaultRecord fault{};  ///< Claimed if a work-item failed. `Fault` raises it.
  std::string passedCap;        ///< Set if it ran out of scratch memory that cannot grow: the fault's message.
  std::string printed;          ///< Records, for `printOutput`.
  AddressRange arena;           ///< Empty unless the launch had one of its own.
  Address end = 0;              ///< Of the part of the buffer in use.
  Extent group{};
  format::Generators generators{};  ///< As item 0 left them.
  Address groupBlocks = 0;
  std::string cancelled = {};  ///< Set if it was stopped: the message of its `Cancelled`. No result is valid then.

  [[nodiscard]] bool hasFailed() const { return fault.claimed && cancelled.empty(); }
};

/// `deviceLock` is on the device's mutex. It need not be held yet, is let go while the driver builds, and is held at
/// the end. Throws `DeviceError`. Throws `Cancelled`, perhaps without the lock, if it is stopped before an attempt.
Completion launch(DeviceContext& device, const LaunchRequest& request, LaunchInput& input,
                  std::unique_lock<std::mutex>& deviceLock, PhaseTimer& timer);

/// Throws `Cancelled` if the launch is stopped while it waits.
void takeDevice(std::unique_lock<std::mutex>& deviceLock, const LaunchRequest& request);

/// Calls `build` with the device free for other threads, and takes it afterwards, even if that throws. The time of the
/// build does not count towards a timeout.
void whileBuilding(std::unique_lock<std::mutex>& deviceLock, const LaunchRequest& request, PhaseTimer& timer,
                   const std::function<void()>& build);

}  // namespace rhizome::runtime
