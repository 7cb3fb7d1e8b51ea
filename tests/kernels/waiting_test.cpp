// Many items wait for one that initialises a static or holds a monitor, and it succeeds, throws or faults.
#include <array>
#include <atomic>
#include <cstdlib>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

constexpr std::size_t waitingItems = 8192;

struct RHIZOME_KERNEL ShareStatics {
  std::atomic<int> initializations = 0;
  std::vector<int> seen = std::vector<int>(waitingItems);

  int inner() {
    static const int value = ++initializations * 10;
    return value;
  }
  void gpuMethod() {
    static const int outer = inner() + ++initializations;
    seen[globalId()] = outer;
  }
};

TEST(Waiting, NestedStaticsAreInitializedOnce) {
  ShareStatics kernel;
  testDevice().run(kernel, waitingItems);
  EXPECT_EQ(kernel.initializations, 2);
  EXPECT_THAT(kernel.seen, ::testing::Each(12));
}

struct RHIZOME_KERNEL RetryStatic {
  int attempts = 0;
  std::atomic<int> failures = 0;
  std::atomic<std::size_t> total = 0;

  int attempt() {
    if (++attempts < 4) throw 0;
    return 1;
  }
  void gpuMethod() {
    try {
      static const int one = attempt();
      total += one;
    } catch (int) {
      ++failures;
    }
  }
};

TEST(Waiting, AnInitializerThatThrowsIsLeftToTheNextItem) {
  RetryStatic kernel;
  testDevice().run(kernel, waitingItems);
  EXPECT_EQ(kernel.attempts, 4);
  EXPECT_EQ(kernel.failures, 3);
  EXPECT_EQ(kernel.total, waitingItems - 3);
}

struct RHIZOME_KERNEL StaticsInOddPlaces {
  std::vector<int> seen = std::vector<int>(64);
  int step = 2;

  int descend(int depth) const {
    static const int stride = step;
    return depth == 0 ? 0 : descend(depth - 1) % 1000 + stride;
  }
  int neverInitialize() const {
    static_cast<void>((std::abort(), 0));
    static const int unreached = step;
    return unreached;
  }
  void gpuMethod() {
    for (int turn = 0; turn < step; ++turn) {
      barrier();
      static const int base = descend(step + 3);
      seen[globalId()] += step < 0 ? neverInitialize() : base;
    }
  }
};

TEST(Waiting, StaticsMayLieInRecursionBetweenBarriersAndInDeadCode) {
  StaticsInOddPlaces kernel;
  testDevice().run(kernel, Range(64).groupedBy(32));
  EXPECT_THAT(kernel.seen, ::testing::Each(20));
}

struct RHIZOME_KERNEL OverrunInStatic {
  std::array<int, 4> values{};
  std::size_t index = 9;

  void gpuMethod() {
    static const int picked = values[index];
    if (globalId() == 0) values[0] = picked;
  }
};

TEST(Waiting, EndsWithTheFaultOfAnInitializer) {
  EXPECT_THAT(messageOf<KernelFault>([] { testDevice().run(OverrunInStatic(), waitingItems); }), HasSubstr("index 9"));
}

template <bool hasBarriers>
struct RHIZOME_KERNEL OverrunInMonitors {
  Monitor outer;
  Monitor inner;
  std::size_t used = 0;
  std::vector<int> slots = std::vector<int>(100);

  [[gnu::noinline]] void fill() { slots[used++] = 1; }
  void gpuMethod() {
    if (hasBarriers) barrier();
    synchronized(outer, [&] { synchronized(inner, [&] { fill(); }); });
    if (hasBarriers) barrier();
  }
};

template <bool hasBarriers>
void checkOverrunInMonitors() {
  OverrunInMonitors<hasBarriers> kernel;
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, Range(256).groupedBy(32)); }),
              HasSubstr("index 100"));
  testDevice().run(kernel, Range(96).groupedBy(32));
  EXPECT_EQ(kernel.used, 96U);
}

TEST(Waiting, EndsWithAFaultInNestedMonitors) { checkOverrunInMonitors<false>(); }
TEST(Waiting, EndsWithAFaultInMonitorsBetweenBarriers) { checkOverrunInMonitors<true>(); }

}  // namespace
}  // namespace rhizome::testing
