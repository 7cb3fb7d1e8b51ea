// Which side a call site chooses, given made-up timings.
#include <gtest/gtest.h>

#include <utility>

#include "runtime/stdpar/timings.hpp"

namespace rhizome::runtime::stdpar {
namespace {

using namespace std::chrono_literals;

/// A call site whose calls take fixed times, and a device that takes a second to start.
struct SimulatedSite {
  Timings timings;
  bool isOpen = false;
  int deviceCalls = 0;

  Seconds run(int calls, std::size_t length, Seconds onHost, Seconds onDevice, std::uint64_t bytes = 1000) {
    Seconds total{};
    for (int call = 0; call < calls; ++call) {
      if (timings.choose(length, isOpen) == Choice::Inspect) timings.noteDemand(length, {bytes, 4000});
      if (timings.choose(length, isOpen) == Choice::Device) {
        const Seconds time = onDevice + (std::exchange(isOpen, true) ? 0s : 1s);
        timings.noteDevice(length, time);
        total += time;
        ++deviceCalls;
      } else {
        timings.noteHost(length, onHost);
        total += onHost;
      }
    }
    return total;
  }
};

TEST(StdparTimings, OpenNoDeviceForShortCallsShortProgramsOrCallsBoundByMemory) {
  SimulatedSite shortCalls, shortProgram, boundByMemory;
  shortCalls.run(100'000, 1000, 100us, 1us);
  shortProgram.run(1000, 1000, 1ms, 1us);
  boundByMemory.run(1000, 1 << 26, 30ms, 1us, 1 << 29);
  EXPECT_FALSE(shortCalls.isOpen || shortProgram.isOpen || boundByMemory.isOpen);
}

TEST(StdparTimings, FindTheFasterSideForEachSizeInAFewCalls) {
  SimulatedSite site;
  site.run(5, 1 << 16, 100ms, 2ms);
  site.run(5, 1 << 10, 1ms, 2ms);
  EXPECT_LT(site.run(10'000, 1 << 16, 100ms, 2ms), 10'000 * 2ms * 1.02);
  EXPECT_LT(site.run(10'000, 1 << 10, 1ms, 2ms), 10'000 * 1ms * 1.02);
}

TEST(StdparTimings, FollowAChangeInEitherDirection) {
  SimulatedSite site;
  site.run(10, 1000, 100ms, 50ms);
  site.run(1000, 1000, 10ms, 50ms);
  EXPECT_LT(site.run(1000, 1000, 10ms, 50ms), 1000 * 10ms * 1.02);
  site.run(5, 1000, 500ms, 50ms);
  EXPECT_LT(site.run(1000, 1000, 500ms, 50ms), 1000 * 50ms * 1.02);
}

TEST(StdparTimings, DoNotTryAgainAfterAFailure) {
  SimulatedSite site;
  site.timings.noteFailure(1000);
  site.run(100, 1000, 1s, 1ms);
  EXPECT_EQ(site.deviceCalls, 0);
}

}  // namespace
}  // namespace rhizome::runtime::stdpar
