// The launch loop. It runs a kernel until it completes or faults, and starts again with more scratch memory whenever it
// runs out. `Device::run`, a mirror and each part of a split launch differ only in their `LaunchInput`.
#pragma once

#include "format/heap.hpp"
#include "runtime/launch/device_buffer.hpp"

namespace rhizome::runtime {

struct LaunchRequest {
  const TypeHandle& kernel;
  CompiledKernel& compiled;
  const Range& range;
  const Options& options;
  Address self;                           ///< The kernel object, on the device.
  std::span<const std::uint64_t> inputs;  ///< The values of `format::Effects::inputs`.
  // Only for a part of a split launch.
  const Portion* portion = nullptr;
  AddressRange marked = {};  ///< Atomic operations there leave a mark (see "format/marks.hpp").
  Address marksAddress = 0;
};

/// How the objects get into the buffer before each attempt.
class LaunchInput {
 public:
  virtual ~LaunchInput() = default;

  /// The first address after them; a multiple of 256.
  [[nodiscard]] virtual Address end() const = 0;
  /// Lets an input whose arena outlives the launch put it in place of the scratch memory's own.
  virtual void placeArena(ScratchLayout& /*scratch*/) {}
  /// Makes the buffer ready for an attempt that uses it up to `end`.
  virtual DeviceBuffer& prepare(const ScratchLayout& scratch, Address end) = 0;
  /// Waits for the attempt, and returns the buffer's header.
  virtual format::HeapHeader await(const ScratchLayout& scratch) = 0;
  /// Undoes an attempt that ran out of scratch memory. Returns whether the same sizes are worth another try.
  virtual bool rewind(format::Reason::Kind /*lack*/) { return false; }
};

/// The input of a launch that sends its whole graph for each attempt.
class UploadedInput : public LaunchInput {
 public:
  UploadedInput(DeviceBuffer& buffer, Address end, std::span<const Upload> uploads,
                std::span<const Stream> streams = {}, std::vector<AddressRange> zeroed = {})
      : buffer_(buffer), end_(end), uploads_(uploads), streams_(streams), zeroed_(std::move(zeroed)) {}

  [[nodiscard]] Address end() const override { return end_; }
  DeviceBuffer& prepare(const ScratchLayout& scratch, Address end) override;
  format::HeapHeader await(const ScratchLayout& /*scratch*/) override {
    return buffer_.downloadValue<format::HeapHeader>(format::headerAddress);
  }

 protected:
  DeviceBuffer& buffer_;

 private:
  Address end_;
  std::span<const Upload> uploads_;
  std::span<const Stream> streams_;
  std::vector<AddressRange> zeroed_;
};

/// How the last attempt ended.
struct Completion {
  format::FaultRecord fault{};  ///< Claimed if a work-item failed. `Fault` raises it.
  std::string printed;
  AddressRange arena;  ///< Empty unless the launch had one of its own.
  Address end = 0;     ///< Of the part of the buffer in use.
  Extent group{};
};

/// The caller must hold the device's mutex. Throws `DeviceError`, or a `KernelFault` if a cap in the options is passed.
Completion launch(DeviceContext& device, const LaunchRequest& request, LaunchInput& input, PhaseTimer& timer);

/// Copies a kernel's output to the standard output.
void printOutput(std::string_view printed);

}  // namespace rhizome::runtime
