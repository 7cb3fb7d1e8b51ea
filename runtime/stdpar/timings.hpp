// Learns from the timings of one call site which side is faster for each size of range. It reads no clock itself.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

namespace rhizome::runtime::stdpar {

using Seconds = std::chrono::duration<double>;

/// No launch, with its transfers, gains much on a call that takes the host less than this.
inline constexpr Seconds shortestOffloaded = std::chrono::microseconds(200);

/// What a call would ask of a device, which can be found without one.
struct Demand {
  std::uint64_t graphBytes = 0;
  std::uint64_t sourceBytes = 0;  ///< Of its OpenCL C.
};

enum class Choice : std::uint8_t {
  Host,
  Device,
  Inspect,  ///< Note the call's `Demand`, and then choose again.
};

class Timings {
 public:
  [[nodiscard]] Choice choose(std::size_t length, bool isDeviceOpen) const;

  void noteHost(std::size_t length, Seconds time);
  void noteDevice(std::size_t length, Seconds time);
  void noteDemand(std::size_t length, const Demand& demand);
  /// Calls of about this length stay on the host from now on.
  void noteFailure(std::size_t length);

 private:
  /// The latest two times for an element. The lesser counts, since a build or a busy machine only ever adds time.
  class Samples {
   public:
    void add(Seconds time);
    [[nodiscard]] unsigned count() const { return count_; }
    [[nodiscard]] Seconds best() const { return std::min(latest_[0], latest_[1]); }

   private:
    std::array<Seconds, 2> latest_{Seconds::max(), Seconds::max()};
    unsigned count_ = 0;  ///< Up to 2.
  };

  /// The lengths between two powers of two.
  struct SizeClass {
    Samples host;
    Samples device;
    std::optional<double> bytesPerElement;
    bool hasFailed = false;
    bool wasOnDevice = false;
    Seconds streak{};  ///< Spent on one side since the other was last timed.
  };

  SizeClass& classOf(std::size_t length);
  static void noteSide(SizeClass& sizes, bool isOnDevice, Seconds time);
  [[nodiscard]] bool canAffordStart(bool isDeviceOpen) const;

  std::map<unsigned, SizeClass> classes_;
  Seconds hostTime_{};
  std::uint64_t longHostCalls_ = 0;
  std::uint64_t sourceBytes_ = 0;
  bool hasStarted_ = false;  ///< A kernel has been built.
};

}  // namespace rhizome::runtime::stdpar
