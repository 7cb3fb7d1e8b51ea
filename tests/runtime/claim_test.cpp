// Which launches wait for one another, told by the order of events and not by a clock.
#include "runtime/graph/claim.hpp"

#include <gmock/gmock.h>

#include <latch>
#include <optional>
#include <thread>

namespace rhizome::graph {
namespace {

std::function<AddressRanges()> ranges(std::vector<std::pair<Address, Address>> list) {
  return [list = std::move(list)] {
    AddressRanges all;
    for (const auto& [start, end] : list) all.add(start, end);
    return all;
  };
}

TEST(Claims, AreHeldTogetherIfTheyShareOnlyWhatBothRead) {
  Claim first;
  first.take(ranges({{0, 100}, {100, 200}}), ranges({{100, 200}}));
  int surveys = 0;
  std::jthread([&] {
    Claim second;
    second.take([&] { return ++surveys, ranges({{200, 300}, {0, 100}})(); }, ranges({{200, 300}}));
  }).join();
  EXPECT_EQ(surveys, 1);
}

TEST(Claims, StageOnlyAfterAWriterAndSurveyAgain) {
  std::optional<Claim> writer(std::in_place);
  writer->take(ranges({{0, 100}}), ranges({{0, 100}}));
  std::latch hasSurveyed(1);
  int value = 1, surveys = 0, staged = 0;
  std::jthread reader([&] {
    Claim claim;
    const auto survey = [&] {
      if (++surveys == 1) hasSurveyed.count_down();
      return ranges({{99, 150}})();
    };
    claim.take(survey, [&] { return staged = value, AddressRanges(); });
  });
  hasSurveyed.wait();
  {
    const ShapeLock lock(true);
    value = 2;
  }
  writer.reset();
  reader.join();
  EXPECT_EQ(staged, 2);
  EXPECT_EQ(surveys, 2);
}

TEST(Claims, KeepRingsOfWritersApartWithoutDeadlock) {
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
        Claim claim;
        std::pair<int, int> copy;
        claim.take(both, [&] { return copy = {counts[own], counts[next]}, both(); });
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
}  // namespace rhizome::graph
