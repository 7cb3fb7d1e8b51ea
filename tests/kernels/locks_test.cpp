// The standard's mutexes and `call_once` between work-items, and as fields of a launch.
#include <array>
#include <atomic>
#include <cstdlib>
#include <mutex>
#include <shared_mutex>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/on_both.hpp"

namespace rhizome::testing {
namespace {

constexpr long lockingItems = 2048;

struct LockedBalance {
  std::mutex mutex;
  long amount = 0;
};

std::mutex globalTally;

struct RHIZOME_KERNEL UseEveryLock {
  std::vector<LockedBalance> balances = std::vector<LockedBalance>(5);
  std::recursive_mutex again;
  std::shared_mutex table;
  std::timed_mutex timed;
  std::once_flag once;
  std::array<long, 2> pair{};
  std::atomic<int> tornReads = 0;
  int attempts = 0;
  long counted = 0;
  long nested = 0;
  long tried = 0;

  void addNested() {
    const std::lock_guard lock(again);
    ++nested;
  }

  void transfer(std::size_t from, std::size_t to) {
    if (from == to) return;
    const std::scoped_lock both(balances[from].mutex, balances[to].mutex);
    balances[from].amount -= static_cast<long>(to);
    balances[to].amount += static_cast<long>(to);
  }

  void countOrThrow() {
    const std::lock_guard lock(globalTally);
    if (++counted % 2 == 0) throw 0;
  }

  void initialize() {
    if (++attempts < 3) throw 0;
  }

  void gpuMethod() {
    const std::size_t item = globalId();
    transfer(item % 5, item / 5 % 5);
    try {
      countOrThrow();
      std::call_once(once, &UseEveryLock::initialize, this);
    } catch (int) {  // NOLINT(bugprone-empty-catch): the locks must be free again.
    }

    again.lock();
    addNested();
    again.unlock();

    if (item % 4 == 0) {
      const std::scoped_lock mixed(table, timed);
      pair = {pair[0] + 1, pair[1] + 1};
    } else if (const std::shared_lock reading(table); pair[0] != pair[1]) {
      ++tornReads;
    }

    std::unique_lock lock(timed, std::try_to_lock);
    while (!lock && !lock.try_lock_for(std::chrono::milliseconds(1))) continue;
    ++tried;
  }
};

class Locks : public OnBoth {};

TEST_P(Locks, ExcludeOtherItems) {
  UseEveryLock kernel;
  device().run(kernel, lockingItems);
  std::array<long, 5> amounts{};
  for (long item = 0; item < lockingItems; ++item) {
    amounts[item % 5] -= item / 5 % 5;
    amounts[item / 5 % 5] += item / 5 % 5;
  }
  for (std::size_t index = 0; index < 5; ++index) EXPECT_EQ(kernel.balances[index].amount, amounts[index]);
  EXPECT_THAT((std::array{kernel.counted, kernel.nested, kernel.tried, 4 * kernel.pair[1]}),
              ::testing::Each(lockingItems));
  EXPECT_EQ(kernel.tornReads, 0);
  EXPECT_EQ(kernel.attempts, 3);

  // The host can lock them all again, and the flag stays set on both sides.
  std::call_once(kernel.once, [&] { kernel.attempts = -1; });
  kernel.gpuMethod();
  device().run(kernel, 8);
  EXPECT_EQ(kernel.attempts, 3);
}

struct RHIZOME_KERNEL MisuseLocks {
  enum class Mistake : std::uint8_t { None, LockTwice, Keep, KeepAtBarrier, UnlockTwice, Exit, Cross } mistake;
  std::array<std::mutex, 2> mutexes{};
  std::atomic<int> arrived = 0;
  int counted = 0;

  /// Two groups each take one mutex, and then the other's, if they run at the same time.
  void cross() {
    const std::lock_guard first(mutexes[groupId()]);
    ++arrived;
    for (int turn = 0; turn < 1 << 20 && arrived < 2; ++turn) continue;
    const std::lock_guard second(mutexes[1 - groupId()]);
    ++counted;
  }

  void gpuMethod() {
    const auto makes = [&](Mistake kind) { return mistake == kind && globalId() == 1; };
    if (mistake == Mistake::Cross && localId() == 0) cross();
    if (makes(Mistake::KeepAtBarrier)) mutexes[1].lock();
    barrier();
    mutexes[0].lock();
    ++counted;
    if (makes(Mistake::LockTwice)) mutexes[0].lock();
    if (makes(Mistake::Exit)) std::exit(4);
    if (!makes(Mistake::Keep)) mutexes[0].unlock();
    if (makes(Mistake::UnlockTwice)) mutexes[1].unlock();
  }
};

TEST_P(Locks, MistakesAreFaultsAndNeverHang) {
  using enum MisuseLocks::Mistake;
  const Range range = Range(16).groupedBy(8);
  for (const auto& [mistake, message] : {std::pair{LockTwice, "that it holds itself"},
                                         {Keep, "ended with a mutex locked"},
                                         {KeepAtBarrier, "barrier with a mutex locked"},
                                         {UnlockTwice, "a mutex that it does not hold"},
                                         {Exit, "code 4"}}) {
    MisuseLocks kernel{mistake};
    EXPECT_THAT(messageOf<KernelFault>([&] { device().run(kernel, range); }), HasSubstr(message));
    kernel.mistake = None;
    kernel.counted = 0;
    device().run(kernel, range);
    EXPECT_EQ(kernel.counted, 16);
  }

  MisuseLocks kernel{Cross};
  try {
    device().run(kernel, range);
    EXPECT_EQ(kernel.counted, 18);
  } catch (const KernelFault& fault) {
    EXPECT_THAT(fault.what(), HasSubstr("wait for one another's mutexes"));
  }
}

INSTANTIATE_TEST_SUITE_P(, Locks, bothSides, nameOfSide);

TEST(LocksAsFields, TravelOnlyUnlockedAndAreNotSharedBetweenParts) {
  std::mutex mutex;
  long sum = 0;
  const auto add = [&](std::size_t item) {
    const std::lock_guard lock(mutex);
    sum += static_cast<long>(item);
  };
  EXPECT_TRUE(RunsLikeHost(add, 100));
  Mirror mirror(testDevice());
  mirror.run(add, 100);
  mirror.run(add, 100);
  mirror.pull();
  EXPECT_EQ(sum, 3 * 4950);

  EXPECT_THAT(messageOf<GraphError>([&] { DeviceGroup({testDevice(), testDevice()}).run(add, 100); }),
              AllOf(HasSubstr("'mutex"), HasSubstr("locked it")));
  const std::lock_guard held(mutex);
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(add, 100); }),
              AllOf(HasSubstr("'mutex'"), HasSubstr("is locked")));
}

}  // namespace
}  // namespace rhizome::testing
