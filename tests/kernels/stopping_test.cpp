// Timeouts and stop tokens, with the stop flag and with the budget of turns that takes its place on other drivers.
#include <atomic>
#include <cstdio>
#include <optional>
#include <ranges>
#include <thread>

#include "tests/kernels/optimized.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing {
namespace {

using namespace std::chrono_literals;

static_assert(std::is_trivially_copyable_v<Options> && std::is_aggregate_v<Options>);
static_assert(Options{.stackBytes = 1, .timeout = 2s}.timeout == 2s);

enum class Stall {
  None,
  Empty,
  Flag,
  Collatz,
  Links,
  Narrow,
  Counted,
  Recursion,
  Jumps,
  Library,
  Atomic,
  Monitor,
  Fault
};

constexpr unsigned collatzLine = __LINE__ + 20;

struct RHIZOME_KERNEL Stalling {
  Stall stall = Stall::None;
  std::vector<unsigned> counts = std::vector<unsigned>(40);
  std::vector<int> next{1, 2, 0};
  std::uint64_t turns = ~0ULL;
  unsigned zero = 0;
  Monitor monitor = {};

  static unsigned branch(unsigned depth) { return depth < 2 ? depth : branch(depth - 1) * 3 + branch(depth - 2); }

  void gpuMethod() {
    unsigned& count = counts[globalId()];
    ++count;
    if (globalId() == 0 && stall == Stall::Collatz) std::puts("before the loop");
    unsigned x = zero;
    switch (stall) {
      case Stall::None: break;
      case Stall::Collatz:
        while (x != 1) x = x % 2 == 0 ? x / 2 : 3 * x + 1;
        break;
      case Stall::Empty:
        while (true) {
        }
      case Stall::Flag:
        while (zero == 0) {
        }
        break;
      case Stall::Links:
        for (int at = 0; at >= 0;) at = next[at];
        break;
      case Stall::Narrow:
        // NOLINTNEXTLINE(bugprone-too-small-loop-variable): that is the mistake.
        for (std::uint8_t index = 0; index < zero + 300; ++index) ++count;
        break;
      case Stall::Counted:
        for (std::uint64_t turn = 0; turn < turns; ++turn) x = x * x + 3;
        break;
      case Stall::Recursion: x = branch(zero + 90); break;
      case Stall::Jumps:
        if (count % 2 == 0) goto second;
      first:
        x = x * 5 + next[x % 3];
      second:
        x = x * 7 + 1;
        if (next[x % 3] >= 0) goto first;
        break;
      case Stall::Library:
        x = *std::ranges::find_if(std::views::iota(0U), [&](unsigned n) { return next[n % 3] < 0; });
        break;
      case Stall::Atomic:
        while (std::atomic_ref(zero).load() == 0) {
        }
        break;
      case Stall::Monitor:
        synchronized(monitor, [&] {
          while (next[x] >= 0) x = next[x];
        });
        break;
      case Stall::Fault:
        if (globalId() == 0) next[3] = 0;
        while (zero == 0) {
        }
    }
    count += x;
  }
};

struct RHIZOME_KERNEL StallingGroups {
  std::vector<unsigned> sums = std::vector<unsigned>(32);
  std::uint64_t rounds = ~0ULL;
  std::uint64_t lastItemsTurns = 0;

  void gpuMethod() {
    unsigned x = 1;
    for (std::uint64_t round = 0; round < rounds; ++round) {
      for (std::uint64_t turn = 0; localId() == 7 && turn < lastItemsTurns; ++turn) x = x * x + 3;
      sums[globalId()] += x;
      barrier();
    }
  }
};

/// The message with which `launch` is stopped in a loop. On a busy machine a short timeout passes before it gets there.
template <class Launch>
std::string messageFromLoop(Launch launch) {
  for (std::chrono::nanoseconds timeout = 10ms;; timeout *= 2) {
    std::string message = messageOf<Cancelled>([&] { launch(Options{.timeout = timeout}); });
    if (message.find("work-item") != std::string::npos || timeout > 30s) return message;
  }
}

/// Calls `launch` with a token that asks for a stop a little later.
template <class Launch>
std::string messageByToken(Launch launch) {
  std::stop_source source;
  const std::jthread stopper([&] {
    std::this_thread::sleep_for(30ms);
    source.request_stop();
  });
  return messageOf<Cancelled>([&] { launch(Options{.stop = source.get_token()}); });
}

void expectEveryLoopToStop() {
  for (int stall = static_cast<int>(Stall::Empty); stall < static_cast<int>(Stall::Fault); ++stall) {
    Stalling kernel{static_cast<Stall>(stall)};
    ::testing::internal::CaptureStdout();
    const std::string message = messageFromLoop([&](const Options& options) { testDevice().run(kernel, 40, options); });
    EXPECT_EQ(::testing::internal::GetCapturedStdout(), kernel.stall == Stall::Collatz ? "before the loop\n" : "");
    EXPECT_THAT(message, AllOf(HasSubstr("stopped by its timeout of"), HasSubstr("work-item"), HasSubstr("Stalling)")))
        << stall;
    if (kernel.stall == Stall::Collatz) {
      EXPECT_THAT(message, HasSubstr("stopping_test.cpp:" + std::to_string(collatzLine) + ":"));
    }
    EXPECT_THAT(kernel.counts, ::testing::Each(0));
  }
  Stalling kernel{Stall::Links};
  EXPECT_THAT(messageByToken([&](const Options& options) { testDevice().runAsync(kernel, 40, options).get(); }),
              HasSubstr("stopped by its stop token"));
  kernel.stall = Stall::Fault;
  EXPECT_THROW(testDevice().run(kernel, 1, {.timeout = 1h}), KernelFault);
}

void expectGroupsToStop() {
  for (const std::uint64_t turns : {0ULL, ~0ULL}) {
    StallingGroups kernel{.lastItemsTurns = turns};
    EXPECT_THAT(
        messageFromLoop([&](const Options& options) { testDevice().run(kernel, Range(32).groupedBy(8), options); }),
        HasSubstr("stopping_test.cpp"));
    EXPECT_THAT(kernel.sums, ::testing::Each(0));
  }
  EXPECT_TRUE(MatchesHost(testDevice(), StallingGroups{.rounds = 9, .lastItemsTurns = 50'000}, Range(32).groupedBy(8),
                          {}, {.timeout = 1h}));
}

/// They take several times the first budget, so its attempts must leave no trace.
void expectFiniteLoopsToEnd() {
  Stalling expected{.stall = Stall::Counted, .turns = 700'000};
  Stalling actual = expected;
  Mirror mirror(testDevice());
  for (int round = 0; round < 2; ++round) {
    Device::host().run(expected, 40);
    mirror.run(actual, 40, {.timeout = 1h});
  }
  mirror.pull();
  EXPECT_EQ(actual.counts, expected.counts);
  EXPECT_TRUE(MatchesHost(testDevice(), expected, 40, {}, {.timeout = 1h}));
}

void expectMirrorsToNeedClearing() {
  Stalling kernel;
  Mirror mirror(testDevice());
  mirror.run(kernel, 40, {.timeout = 1h});
  EXPECT_THROW(mirror.run(kernel, 40, {.timeout = 0s}), Cancelled);
  mirror.pull();
  EXPECT_THAT(kernel.counts, ::testing::Each(1));
  kernel.stall = Stall::Narrow;
  messageFromLoop([&](const Options& options) {
    mirror.clear();
    mirror.run(kernel, 40, options);
  });
  EXPECT_THAT(messageOf<Error>([&] { mirror.pull(); }), HasSubstr("call clear()"));
  mirror.clear();
  EXPECT_THAT(kernel.counts, ::testing::Each(1));
}

void expectWaitsToEnd() {
  Stalling busy{Stall::Flag};
  Stalling other{Stall::Flag};
  std::stop_source source;
  auto launch = testDevice().runAsync(busy, 40, {.stop = source.get_token()});
  std::this_thread::sleep_for(20ms);
  // One waits for the device, and one for the objects.
  EXPECT_THROW(testDevice().run(other, 40, {.timeout = 10ms}), Cancelled);
  EXPECT_THROW(testDevice().run(busy, 40, {.timeout = 10ms}), Cancelled);
  source.request_stop();
  EXPECT_THROW(launch.get(), Cancelled);
}

// One test, since each process has the driver build the kernels again.
TEST(Stopping, EndsEveryLaunchOnADevice) {
  for (const bool hasBudget : {false, true}) {
    SCOPED_TRACE(hasBudget ? "with a budget" : "with the flag");
    const ScopedVariable choice("RHIZOME_STOP", hasBudget ? "budget" : "");
    expectEveryLoopToStop();
    expectGroupsToStop();
    expectFiniteLoopsToEnd();
    expectMirrorsToNeedClearing();
    expectWaitsToEnd();
  }
}

TEST(Stopping, EndsAHugeRangeOfShortItems) {
  for (const Device& device : {testDevice(), Device::host()}) {
    const std::size_t items = std::size_t{1} << (isSanitized() ? 31 : 50);  // That has fewer bits for an item's number.
    std::size_t found = 0;
    const auto search = [&](std::size_t item) {
      if (item * item % 1'000'003 == 1'000'003 + found) found = item;
    };
    EXPECT_THROW(device.run(search, items, {.timeout = 20ms}), Cancelled);
    EXPECT_THAT(messageByToken([&](const Options& options) { device.run(search, items, options); }),
                HasSubstr("stop token"));
  }
}

TEST(Stopping, EndsAGroupOnTheHostAtABarrier) {
  EXPECT_THAT(
      messageOf<Cancelled>([] { Device::host().run(StallingGroups(), Range(32).groupedBy(8), {.timeout = 10ms}); }),
      AllOf(HasSubstr("stopped by its timeout of 10 ms"), HasSubstr("StallingGroups")));
}

TEST(Stopping, RunsNothingIfItIsDueAtTheStart) {
  std::stop_source source;
  const Options early{.stop = source.get_token()};
  source.request_stop();
  for (const Device& device : {testDevice(), Device::host()}) {
    for (const Options& options : {early, Options{.stop = source.get_token()}, Options{.timeout = 0s},
                                   Options{.timeout = std::chrono::nanoseconds::min()}}) {
      Stalling kernel;
      EXPECT_THROW(device.run(kernel, 40, options), Cancelled);
      EXPECT_THAT(kernel.counts, ::testing::Each(0));
    }
  }
}

TEST(StopTokens, KeepTheirAnswerAfterTheirSourceHasGone) {
  std::optional<std::stop_source> stopped(std::in_place);
  std::optional<std::stop_source> dropped(std::in_place);
  const StopToken first = stopped->get_token();
  const StopToken second = dropped->get_token();
  EXPECT_TRUE(first.stop_possible() && !first.stop_requested());
  stopped->request_stop();
  stopped.reset();
  dropped.reset();
  const std::stop_source live;
  const StopToken third = live.get_token();
  EXPECT_TRUE(first.stop_requested());
  EXPECT_FALSE(second.stop_possible());
  EXPECT_TRUE(std::stop_token(third) == live.get_token());
  EXPECT_FALSE(StopToken().stop_possible());
}

}  // namespace
}  // namespace rhizome::testing
