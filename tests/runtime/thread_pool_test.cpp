// The runtime's worker threads.
#include "runtime/support/thread_pool.hpp"

#include <gmock/gmock.h>

#include <cfenv>
#include <latch>

#include "runtime/support/parallel.hpp"

namespace rhizome::runtime {
namespace {

TEST(ThreadPool, VisitsEachIndexOnceInNestedLoops) {
  std::vector<int> visits(300 * 70);
  inParallel(300,
             [&](std::uint64_t row) { inParallel(70, [&](std::uint64_t column) { ++visits[row * 70 + column]; }); });
  EXPECT_THAT(visits, ::testing::Each(1));
}

TEST(ThreadPool, GivesEveryCoreTheCallersRounding) {
  std::latch together(coreCount());
  std::vector<int> modes(coreCount());
  inParallel(2, [](std::uint64_t /*index*/) {});
  std::fesetround(FE_UPWARD);
  inParallel(coreCount(), [&](std::uint64_t index) {
    together.arrive_and_wait();
    modes[index] = std::fegetround();
  });
  std::fesetround(FE_TONEAREST);
  EXPECT_THAT(modes, ::testing::Each(FE_UPWARD));
}

TEST(ThreadPool, RethrowsOnTheCallersThread) {
  EXPECT_THROW(inParallel(1000, [](std::uint64_t /*index*/) { throw std::range_error("each fails"); }),
               std::range_error);
}

TEST(ThreadPool, KeepsTheOrderInASerialScope) {
  std::vector<std::uint64_t> order;
  const SerialScope serial;
  inParallel(10'000, [&](std::uint64_t index) { order.push_back(index); });
  EXPECT_EQ(order.size(), 10'000U);
  EXPECT_TRUE(std::ranges::is_sorted(order));
}

}  // namespace
}  // namespace rhizome::runtime
