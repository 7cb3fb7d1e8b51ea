// What each work-item has for itself, as a thread would: random numbers, clocks and `thread_local` variables; and
// `exit`.
#include <sys/resource.h>
#include <sys/time.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cstdlib>
#include <random>
#include <set>
#include <thread>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/on_both.hpp"

namespace rhizome::testing {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t drawingItems = 96;

/// Seeds, and mixes what each generator then gives.
long drawsAfterSeeding(unsigned seed) {
  std::srand(seed);
  srand48(seed);
  std::array<int, 5> order{1, 2, 3, 4, 5};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  std::random_shuffle(order.begin(), order.end());  // NOLINT
#pragma GCC diagnostic pop
  unsigned short pieces[3] = {1, 2, 3};
  long mixed = order[0] * 10 + order[4] + rand_r(&seed);
  mixed += jrand48(pieces);
  for (int draw = 0; draw < 40; ++draw) mixed ^= ::random();
  mixed += static_cast<long>(drand48() * 0x1p48);
  mixed += lrand48();
  return mixed + mrand48();
}

struct RHIZOME_KERNEL UseProcess {
  enum class Task : std::uint8_t { Draw, DrawButInFirst, Seed, Wait, Exit } task = Task::Draw;
  std::vector<long> results = std::vector<long>(drawingItems);
  std::vector<long> times = results;

  static long wait() {
    const auto start = std::chrono::steady_clock::now();
    const std::clock_t ticks = std::clock();
    while (std::chrono::steady_clock::now() - start < 20ms) std::this_thread::yield();
    std::this_thread::sleep_for(1h);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_utime.tv_sec * CLOCKS_PER_SEC + usage.ru_utime.tv_usec - ticks;
  }

  void gpuMethod() {
    const std::size_t item = globalId(1) * globalSize(0) + globalId(0);
    if (task == Task::Seed) {
      results[item] = drawsAfterSeeding(static_cast<unsigned>(item) * 0x3000000);
    } else if (task == Task::Wait) {
      timeval now{};
      gettimeofday(&now, nullptr);
      times[item] = now.tv_sec + static_cast<long>(std::difftime(std::time(nullptr), now.tv_sec));
      results[item] = wait();
    } else if (task == Task::Draw || item != 0) {
      results[item] = std::rand();
      times[item] = lrand48();
    }
    if (task == Task::Exit && item == 7) std::exit(-3);
  }
};

class ItemState : public EveryWay {};

TEST_P(ItemState, ItemZeroContinuesTheHostsStreamAndTheOthersDrawAsOnTheHost) {
  const auto seed = [] {
    std::srand(11);
    srand48(12);
    return std::rand();
  };
  seed();
  const std::array<long, 4> stream{std::rand(), lrand48(), std::rand(), lrand48()};

  UseProcess onHost;
  seed();
  Device::host().run(onHost, Range(12, 8));
  EXPECT_EQ(std::rand(), stream[2]);

  UseProcess kernel;
  seed();
  launch(kernel, Range(12, 8));
  EXPECT_EQ((std::array<long, 4>{kernel.results[0], kernel.times[0], std::rand(), lrand48()}), stream);
  EXPECT_TRUE(IsClean(compare(onHost, kernel)));
  EXPECT_EQ(std::set(kernel.results.begin(), kernel.results.end()).size(), drawingItems);
}

INSTANTIATE_TEST_SUITE_P(, ItemState, allWays, nameOfWay);

class ItemStateOnBoth : public OnBoth {};

TEST_P(ItemStateOnBoth, EachLaunchDrawsAnewThoughItemZeroDoesNot) {
  std::srand(5);
  const int first = std::rand();
  const auto draws = [] {
    UseProcess kernel{UseProcess::Task::DrawButInFirst};
    device().run(kernel, drawingItems);
    return kernel.results;
  };
  std::srand(5);
  const std::vector<long> once = draws();
  EXPECT_NE(draws(), once);
  EXPECT_EQ(std::rand(), first);
  std::srand(5);
  EXPECT_EQ(draws(), once);
}

TEST_P(ItemStateOnBoth, SeededStreamsAreGlibcs) {
  UseProcess kernel{UseProcess::Task::Seed};
  device().run(kernel, drawingItems);
  for (unsigned item = 0; item < drawingItems; ++item)
    EXPECT_EQ(kernel.results[item], drawsAfterSeeding(item * 0x3000000)) << item;
}

TEST_P(ItemStateOnBoth, ClocksStartAtTheLaunchAndAdvanceInSteps) {
  UseProcess kernel{UseProcess::Task::Wait};
  const std::time_t before = std::time(nullptr);
  device().run(kernel, drawingItems);
  EXPECT_THAT(kernel.results, ::testing::Each((3600'000L + 20) * (CLOCKS_PER_SEC / 1000)));
  EXPECT_THAT(kernel.times, ::testing::Each(AllOf(::testing::Ge(before), ::testing::Le(std::time(nullptr) + 1))));
}

TEST_P(ItemStateOnBoth, ExitIsAFaultThatLeavesTheHostsStream) {
  std::srand(5);
  const int first = std::rand();
  std::srand(5);
  const auto fault = thrownBy<KernelFault>([] { device().run(UseProcess{UseProcess::Task::Exit}, drawingItems); });
  EXPECT_THAT(fault.what(), HasSubstr("exit was called with code -3"));
  EXPECT_EQ(fault.workItem(), 7U);
  EXPECT_EQ(std::rand(), first);
}

INSTANTIATE_TEST_SUITE_P(, ItemStateOnBoth, bothSides, nameOfSide);

TEST(ItemStateVerified, HasTheSameNumbersAndTimesOnBothSides) {
  for (const auto task : {UseProcess::Task::Draw, UseProcess::Task::DrawButInFirst, UseProcess::Task::Wait})
    EXPECT_TRUE(RunsLikeHost(UseProcess{task}, drawingItems));
}

struct Lineage {
  const int* start;
  int factor;
};

const std::array<int, 3> ancestors{5, 6, 7};
Lineage firstLineage{ancestors.data(), 2};
thread_local Lineage ownLineage = firstLineage;
thread_local int ownCalls = 3;
thread_local std::array<int, 3000> ownTable{1, 2};

/// Appends its digit to a number when it ends.
struct Farewell {
  long* record = nullptr;
  int digit;

  explicit Farewell(int last) : digit(last) {}
  Farewell(const Farewell&) = delete;
  Farewell& operator=(const Farewell&) = delete;
  ~Farewell() {
    if (record) *record = *record * 10 + digit;
  }

  static thread_local Farewell member;
};
thread_local Farewell Farewell::member(1);

struct RHIZOME_KERNEL UseThreadLocals {
  std::vector<long> sums = std::vector<long>(64);
  std::vector<long> farewells = sums;

  static int descend(int depth) { return depth == 0 ? ownCalls : (++ownCalls, descend(depth - 1) ^ ownTable[depth]); }

  template <int digit>
  void sayFarewell() {
    thread_local Farewell farewell(digit);
    farewell.record = &farewells[globalId()];
  }

  void gpuMethod() {
    thread_local std::minstd_rand engine(globalId() + 1);
    thread_local std::vector<int> seen{-1};
    Farewell::member.record = &farewells[globalId()];
    if (globalId() % 2 == 0) sayFarewell<2>();
    sayFarewell<3>();
    sayFarewell<2>();
    seen.push_back(descend(static_cast<int>(globalId() % 3)));
    ownTable[2999 - globalId()] += ownLineage.start[2] * ownLineage.factor++;
    sums[globalId()] = seen.back() + ownTable[2999] + static_cast<long>(seen.size() + engine());
  }
};

TEST(ItemThreadLocals, StartAndEndAsThoseOfANewThread) {
  ownCalls = 100;
  UseThreadLocals kernel;
  EXPECT_TRUE(RunsLikeHost(kernel, 64));
  EXPECT_EQ(kernel.sums[0], 3 + 14 + 2 + 48271);
  EXPECT_EQ(kernel.sums[1], (4 ^ 2) + 2 + 2 * 48271);
  EXPECT_EQ(kernel.farewells[62], 321);
  EXPECT_EQ(kernel.farewells[63], 231);
  EXPECT_EQ(ownCalls, 100);
}

TEST(ItemThreadLocals, SurviveBarriersBesideSharedVariables) {
  std::vector<int> results(32);
  const auto kernel = [&](std::size_t item) {
    RHIZOME_SHARED int neighbours[8];
    neighbours[localId()] = ownCalls += static_cast<int>(item);
    barrier();
    results[item] = 100 * ownCalls + neighbours[7 - localId()];
  };
  EXPECT_TRUE(RunsLikeHost(kernel, Range(32).groupedBy(8)));
  EXPECT_EQ(results[9], 1217);
}

}  // namespace
}  // namespace rhizome::testing
