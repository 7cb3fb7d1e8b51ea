// Closures in a split launch.
#include <atomic>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

TEST(Closures, GetGlobalIdsOnEveryDevice) {
  const std::size_t width = 300;
  std::vector<std::size_t> cells(width * 200);
  std::atomic<int> count = 0;
  team.run(
      [&](auto x, int y) {
        cells[y * width + x] = y * width + x;
        ++count;
      },
      Range(width, 200));
  EXPECT_THAT(team.shares(), ::testing::Each(::testing::Gt(0)));
  if (!team.isLeader()) return;
  EXPECT_EQ(count, 60'000);
  for (std::size_t i = 0; i < cells.size(); ++i) ASSERT_EQ(cells[i], i);
}

TEST(Closures, FailOnEveryRank) {
  std::size_t last = 0;
  const auto note = [&](std::uint8_t i) { last = i + 1; };
  EXPECT_THAT(messageOf<GraphError>([&] { team.run(note, 256); }), HasSubstr("last"));
  // Only the first rank's range counts.
  EXPECT_THAT(messageOf<DeviceError>([&] { team.run(note, team.isLeader() ? 257 : 1); }), HasSubstr("ids up to 255"));
  EXPECT_EQ(last, 0U);
}

}  // namespace
}  // namespace rhizome::testing
