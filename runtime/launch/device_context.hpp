// All that the launch engine needs from a driver: memory, compiled kernels, and one queue that keeps its order.
// "runtime/backends/opencl" implements it. A failure of the driver is a `DriverError`.
#pragma once

#include <map>
#include <mutex>
#include <set>

#include "runtime/launch/backend.hpp"
#include "runtime/launch/geometry.hpp"
#include "runtime/launch/scratch_layout.hpp"
#include "runtime/marshal/transfers.hpp"
#include "runtime/support/cancellation.hpp"
#include "runtime/support/phase_timer.hpp"
#include "runtime/types/module.hpp"

namespace rhizome::runtime {

/// One allocation on a device. The caller's memory is not used after a call has ended, even by an exception.
class DeviceMemory {
 public:
  /// Up to this many bytes, an upload is not waited for, and a download waits only once.
  static constexpr std::uint64_t smallTransferBytes = 256 * 1024;

  virtual ~DeviceMemory() = default;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
  virtual void upload(std::span<const Upload> uploads, std::span<const Stream> streams) = 0;
  virtual void download(std::span<const Download> downloads, std::span<const Stream> streams) = 0;
  /// `target` is on the same device, and may be this one.
  virtual void copyTo(AddressRange source, DeviceMemory& target, Address address) = 0;
  virtual void zero(AddressRange part) = 0;
};

struct KernelArgument {
  std::uint64_t value;
  std::uint64_t size = sizeof value;
  bool isStopFlag = false;  ///< The device's `StopFlag` takes the place of the value.
};

/// A word on a device that the host can set while a kernel runs, and that the kernel then sees.
class StopFlag {
 public:
  virtual ~StopFlag() = default;
  virtual void raise() = 0;
  /// No kernel may be running.
  virtual void lower() = 0;
};

/// Calls `build` while the caller holds the device. Its time, which it returns, counts towards no launch's timeout.
inline std::chrono::nanoseconds buildWithDevice(PhaseTimer& timer, const std::function<void()>& build) {
  const Phase interrupted = timer.enter(Phase::Build);
  const std::chrono::nanoseconds earlierBuilds = timer.stats.build;
  Cancellation::whilePaused(build);
  timer.enter(interrupted);
  return timer.stats.build - earlierBuilds;
}

/// One version of a kernel, built for one device.
class CompiledKernel {
 public:
  CompiledKernel(const format::Code& built, std::size_t largestGroup) : code(built), maxGroupSize(largestGroup) {}
  virtual ~CompiledKernel() = default;

  /// Throws `DeviceError` if the driver could not run a group of so many items.
  virtual void checkGroup(std::size_t items) const = 0;
  /// Has the driver do ahead of time what it would do at the first `enqueue` of so many groups.
  virtual void prepare(const Extent& /*groups*/, const Extent& /*group*/) {}
  /// Starts some groups. `arguments` are those after the buffer.
  virtual void enqueue(DeviceMemory& buffer, std::span<const KernelArgument> arguments, const Wave& wave,
                       const Extent& group, bool isFirstWave, PhaseTimer& timer) = 0;
  /// Of the last wave. It does not wait, and a wave that has failed has ended.
  [[nodiscard]] virtual bool hasEnded() { return true; }
  /// From the start of the first wave to the end of the last, by the device's clock. The queue must have finished.
  [[nodiscard]] virtual std::chrono::nanoseconds duration() const = 0;

  const format::Code& code;
  const std::size_t maxGroupSize;
  ScratchSizes scratchSizes;  ///< Those that sufficed last time.
  bool hasFilledItemHeap = false;
};

/// The caller must hold `mutex()` to use it, its memory or its compiled kernels. The exceptions are `compile`,
/// `admitVariant` and `CompiledKernel::prepare`.
class DeviceContext : public detail::Backend {
 public:
  using Backend::Backend;

  RunResult run(const detail::AnyKernel& kernel, const Range& range, const Options& options) final;
  [[nodiscard]] DeviceContext* context() final { return this; }

  /// Builds each variant once. Throws a `DeviceError` with the driver's log if that fails.
  virtual CompiledKernel& compile(const TypeHandle& kernel, const format::Code& code, format::Switches switches) = 0;
  /// Whether a variant may be built. Only a few of each version are, however often the data change.
  [[nodiscard]] bool admitVariant(const format::Code& code, format::Switches switches) {
    constexpr std::size_t mostVariants = 8;
    const std::scoped_lock lock(variantsMutex_);
    std::set<format::Switches>& known = variants_[&code];
    if (known.size() < mostVariants) known.insert(switches);
    return known.contains(switches);
  }
  [[nodiscard]] virtual std::unique_ptr<DeviceMemory> allocate(std::uint64_t bytes) = 0;
  /// Whether later kernels have a `duration`. On a GPU the device's clock costs each command several microseconds.
  virtual void setTiming(bool /*isWanted*/) {}
  /// Null unless a trial, which the first call makes, has shown that it works.
  [[nodiscard]] virtual StopFlag* stopFlag() { return nullptr; }
  /// Waits for all that has been queued.
  virtual void finish() = 0;

  [[nodiscard]] std::mutex& mutex() { return mutex_; }

 private:
  friend class DeviceBuffer;

  std::mutex mutex_;
  std::mutex variantsMutex_;
  std::map<const format::Code*, std::set<format::Switches>> variants_;
  std::unique_ptr<DeviceMemory> spare_;  ///< What the last `DeviceBuffer` left for the next.
};

}  // namespace rhizome::runtime
