// Atomics and monitors under contention, and launches that do not wait.
#include <atomic>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "tests/kernels/on_both.hpp"

namespace rhizome::testing {
namespace {

using Contention = OnBoth;
INSTANTIATE_TEST_SUITE_P(, Contention, bothSides, nameOfSide);

template <class T>
struct RHIZOME_KERNEL Tally {
  std::atomic<T> up{};
  T down{};
  std::atomic<T> ofGroups{};

  void gpuMethod() {
    RHIZOME_SHARED std::atomic<T> ofGroup;
    if (localId() == 0) ofGroup = 0;
    barrier();
    up += 1;
    std::atomic_ref(down).fetch_sub(2, std::memory_order_relaxed);
    ofGroup.fetch_add(3);
    barrier();
    if (localId() == 0) ofGroups += ofGroup;
  }
};

template <class T>
void checkTally(const Device& device, int items) {
  Tally<T> kernel;
  device.run(kernel, Range(items).groupedBy(64));
  EXPECT_EQ(kernel.up, T(items));
  EXPECT_EQ(kernel.down, T(-2 * items));
  EXPECT_EQ(kernel.ofGroups, T(3 * items));
}

void checkTallies(const Device& device, int items) {
  checkTally<std::int32_t>(device, items);
  checkTally<std::int64_t>(device, items);
  checkTally<float>(device, items);
  checkTally<double>(device, items);
}

TEST_P(Contention, LosesNoAtomicUpdate) { checkTallies(device(), 128); }
TEST(Crowds, AMillionItemsShareAnAtomic) { checkTallies(testDevice(), 1 << 20); }

struct RHIZOME_KERNEL SumDenormals {
  std::atomic<float> sum{};

  void gpuMethod() { sum += std::numeric_limits<float>::denorm_min(); }
};

TEST(AtomicSums, KeepDenormals) { EXPECT_TRUE(RunsLikeHost(SumDenormals(), 100)); }

class Ledger {
 public:
  long next() {
    return synchronized(monitor_, [&] { return ++count_; });
  }
  std::unique_ptr<long> nextTwo() {
    return synchronized(monitor_, [&] {
      const long first = next();
      return std::make_unique<long>(next() - first);
    });
  }
  const long& count() const {
    return synchronized(monitor_, [&]() -> const long& { return count_; });
  }

 private:
  Monitor monitor_;
  long count_ = 0;
};

struct RHIZOME_KERNEL Book {
  Ledger ledger;
  std::vector<long> gaps;

  void gpuMethod() { gaps[globalId()] = *ledger.nextTwo(); }
};

void checkBook(const Device& device, long items) {
  Book kernel{{}, std::vector<long>(items)};
  device.run(kernel, items);
  EXPECT_EQ(kernel.ledger.count(), 2 * items);
  EXPECT_THAT(kernel.gaps, ::testing::Each(1));
}

TEST_P(Contention, AdmitsOneItemToAMonitorAndLetsItReenter) { checkBook(device(), 100); }
TEST(Crowds, SixteenThousandItemsShareAMonitor) { checkBook(testDevice(), 16'384); }

struct RHIZOME_KERNEL FailInside {
  Monitor monitor;
  std::vector<int> turns = {0};
  bool catches = false;

  void gpuMethod() {
    try {
      synchronized(monitor, [&] {
        if (++turns[0] % 10 == 0) throw std::domain_error("tenth");
      });
    } catch (const std::domain_error&) {
      if (!catches) throw;
    }
  }
};

TEST_P(Contention, FreesAMonitorThatAnExceptionLeaves) {
  FailInside kernel;
  EXPECT_THROW(device().run(kernel, 256), std::domain_error);
  kernel.turns = {0};
  kernel.catches = true;
  device().run(kernel, 256);
  EXPECT_EQ(kernel.turns[0], 256);
}

struct RHIZOME_KERNEL OverrunInside {
  Monitor monitor;
  std::size_t used = 0;
  std::vector<int> slots = std::vector<int>(100);

  void gpuMethod() {
    synchronized(monitor, [&] { slots[used++] = 1; });
  }
};

TEST(Monitors, AreNotWaitedForAfterAFault) {
  EXPECT_THAT(thrownBy<KernelFault>([] { testDevice().run(OverrunInside(), 4096); }).what(), HasSubstr("index 100"));
}

struct RHIZOME_KERNEL Number {
  std::span<int> cells;

  void gpuMethod() const {
    if (cells[globalId()] != 0) throw std::logic_error("numbered twice");
    cells[globalId()] = static_cast<int>(globalId()) + 1;
  }
};

TEST_P(Contention, RunAsyncKeepsATemporaryAndHoldsErrors) {
  std::vector<int> first(3);
  std::vector<int> second(2);
  const Number named{second};
  std::future<Stats> one = device().runAsync(Number{first}, 3);
  std::future<Stats> other = device().runAsync(named, 2);
  EXPECT_GT(one.get().total.count(), 0);
  other.get();
  EXPECT_THAT(first, ElementsAre(1, 2, 3));
  EXPECT_THAT(second, ElementsAre(1, 2));
  EXPECT_THROW(device().runAsync(named, 2).get(), std::logic_error);
}

}  // namespace
}  // namespace rhizome::testing
