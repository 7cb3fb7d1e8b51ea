// Which launches wait for one another, told by the order of events and not by a clock.
#include "runtime/marshal/graph_lock.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <optional>
#include <thread>

namespace rhizome::runtime {
namespace {

std::function<GraphLock::Ranges()> ranges(std::vector<std::pair<Address, Address>> list) {
  return [list = std::move(list)] {
    GraphLock::Ranges all;
    all.reserve(list.size());
    for (const auto& [start, end] : list) all.push_back({start, end});
    return all;
  };
}

TEST(GraphLocks, AreHeldTogetherIfTheyShareOnlyWhatBothRead) {
  GraphLock first;
  first.take(ranges({{0, 100}, {100, 200}}), ranges({{100, 200}}));
  int traversals = 0;
  std::jthread([&] {
    GraphLock second;
    second.take([&] { return ++traversals, ranges({{200, 300}, {0, 100}})(); }, ranges({{200, 300}}));
  }).join();
  EXPECT_EQ(traversals, 1);
}

TEST(GraphLocks, StageOnlyAfterAWriterAndTraverseAgain) {
  std::optional<GraphLock> writer(std::in_place);
  writer->take(ranges({{0, 100}}), ranges({{0, 100}}));
  std::latch hasTraversed(1);
  int value = 1, traversals = 0, staged = 0;
  std::jthread reader([&] {
    GraphLock graphLock;
    const auto traverse = [&] {
      if (++traversals == 1) hasTraversed.count_down();
      return ranges({{99, 150}})();
    };
    graphLock.take(traverse, [&] { return staged = value, GraphLock::Ranges(); });
  });
  hasTraversed.wait();
  {
    const ShapeLock lock(true);
    value = 2;
  }
  writer.reset();
  reader.join();
  EXPECT_EQ(staged, 2);
  EXPECT_EQ(traversals, 2);
}

TEST(GraphLocks, KeepRingsOfWritersApartWithoutDeadlock) {
  constexpr Address cells = 5;
  constexpr int rounds = 300;
  std::vector<int> counts(cells);
  std::vector<std::jthread> threads;
  threads.reserve(cells);
  for (Address own = 0; own < cells; ++own)
    threads.emplace_back([&, own] {
      const Address next = (own + 1) % cells;
      const auto both = ranges({{own, own + 1}, {next, next + 1}});
      for (int round = 0; round < rounds; ++round) {
        GraphLock graphLock;
        std::pair<int, int> copy;
        graphLock.take(both, [&] { return copy = {counts[own], counts[next]}, both(); });
        std::this_thread::yield();
        const ShapeLock lock(round % 2 == 0);
        counts[own] = copy.first + 1;
        counts[next] = copy.second + 1;
      }
    });
  threads.clear();
  EXPECT_THAT(counts, ::testing::Each(2 * rounds));
}

}  // namespace
}  // namespace rhizome::runtime
