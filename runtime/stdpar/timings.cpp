// A call starts on the host, and a device is tried only if it might win and the program can afford to find out. After
// that the faster side runs, and the slower is timed again often enough to cost about one percent.
#include "runtime/stdpar/timings.hpp"

#include <algorithm>
#include <bit>

namespace rhizome::runtime::stdpar {
namespace {

using namespace std::chrono_literals;

/// A call that the host gets through faster than this is bound by memory, and would spend as long on transfers.
constexpr double transferBytesPerSecond = 8e9;

// Estimates of what a first launch costs.
constexpr Seconds openingTime = 150ms;
constexpr Seconds leastBuildTime = 50ms;
constexpr Seconds buildTimePerByte = 5us;

constexpr std::uint64_t firstCalls = 20;
constexpr double laterPayback = 10;
constexpr double retimingPayback = 100;
constexpr double leastSpeedUp = 1.1;

}  // namespace

void Timings::Samples::add(Seconds time) {
  latest_ = {time, latest_[0]};
  count_ = std::min(count_ + 1, 2U);
}

Choice Timings::choose(std::size_t length, bool isDeviceOpen) const {
  const auto found = classes_.find(std::bit_width(length));
  if (found == classes_.end() || found->second.hasFailed || found->second.host.count() == 0) return Choice::Host;
  const SizeClass& sizes = found->second;
  const Seconds onHost = sizes.host.best() * length;
  if (onHost < shortestOffloaded) return Choice::Host;

  if (sizes.device.count() == 0) {
    // A first call may be slow only because its memory is new.
    if ((sizes.host.count() < 2 && onHost < 1s) || !canAffordStart(isDeviceOpen)) return Choice::Host;
    if (!sizes.bytesPerElement) return Choice::Inspect;
    const Seconds transfers(*sizes.bytesPerElement * length / transferBytesPerSecond);
    return onHost > shortestOffloaded + transfers ? Choice::Device : Choice::Host;
  }
  if (sizes.device.count() < 2) return Choice::Device;

  const Seconds onDevice = sizes.device.best() * length;
  const bool isDeviceFaster = onDevice * leastSpeedUp < onHost;
  const bool isRetimed =
      sizes.wasOnDevice == isDeviceFaster && sizes.streak > retimingPayback * (isDeviceFaster ? onHost : onDevice);
  return isDeviceFaster != isRetimed ? Choice::Device : Choice::Host;
}

/// Long calls may spend as much on the start as they have taken so far, while they are still the first few. Others wait
/// until it is a small part of that.
bool Timings::canAffordStart(bool isDeviceOpen) const {
  const Seconds cost = (isDeviceOpen ? 0s : openingTime) + leastBuildTime + buildTimePerByte * sourceBytes_;
  return hasStarted_ || hostTime_ >= (longHostCalls_ <= firstCalls ? 1 : laterPayback) * cost;
}

void Timings::noteHost(std::size_t length, Seconds time) {
  SizeClass& sizes = classOf(length);
  sizes.host.add(time / length);
  noteSide(sizes, /*isOnDevice=*/false, time);
  if (time < shortestOffloaded) return;
  hostTime_ += time;
  ++longHostCalls_;
}

void Timings::noteDevice(std::size_t length, Seconds time) {
  SizeClass& sizes = classOf(length);
  sizes.device.add(time / length);
  noteSide(sizes, /*isOnDevice=*/true, time);
  hasStarted_ = true;
}

void Timings::noteDemand(std::size_t length, const Demand& demand) {
  classOf(length).bytesPerElement = static_cast<double>(demand.graphBytes) / length;
  sourceBytes_ = demand.sourceBytes;
}

void Timings::noteFailure(std::size_t length) { classOf(length).hasFailed = true; }

Timings::SizeClass& Timings::classOf(std::size_t length) { return classes_[std::bit_width(length)]; }

void Timings::noteSide(SizeClass& sizes, bool isOnDevice, Seconds time) {
  sizes.streak = sizes.wasOnDevice == isOnDevice ? sizes.streak + time : time;
  sizes.wasOnDevice = isOnDevice;
}

}  // namespace rhizome::runtime::stdpar
