// The algorithms that a split launch serves: those for each element, and reductions.
#include <numeric>
#include <rhizome/algorithm.hpp>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

detail::AnyTarget everyDevice() {
  return team.group ? detail::AnyTarget(*team.group) : detail::AnyTarget(*team.cluster);
}

TEST(SplitAlgorithms, WriteEachElement) {
  std::vector<int> squares(team.isLeader() ? 40'000 : 0);
  rhizome::transform(everyDevice(), std::views::iota(0, 40'000), squares.begin(), [](int id) { return id * id; });
  EXPECT_THAT(team.shares(), ::testing::Each(::testing::Gt(0)));
  for (int id = 0; id < std::ssize(squares); ++id) ASSERT_EQ(squares[id], id * id);
}

TEST(SplitAlgorithms, GiveEveryRankTheBitsOfOneDevice) {
  for (const std::size_t length : {0, 1, 300'001}) {
    std::vector<float> values(length);
    for (std::size_t index = 0; index < length; ++index) values[index] = 1.0F / static_cast<float>(1 + index % 97);
    const float expected = rhizome::reduce(Device::host(), values, 0.5F);
    if (!team.isLeader()) values.clear();
    EXPECT_EQ(rhizome::reduce(everyDevice(), values, 0.5F), expected);
  }
  EXPECT_THAT(team.shares(), ::testing::Each(::testing::Gt(0)));
}

TEST(SplitAlgorithms, ReduceToObjectsInOrder) {
  std::vector<std::string> numerals(3000);
  for (std::size_t index = 0; index < numerals.size(); ++index) numerals[index] = std::to_string(index);
  EXPECT_EQ(rhizome::reduce(everyDevice(), numerals), std::accumulate(numerals.begin(), numerals.end(), std::string()));
}

TEST(SplitAlgorithms, RefuseAShortOutputOnEveryRank) {
  const std::vector<int> in(100);
  std::vector<int> out(team.isLeader() ? 99 : 100);
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::copy(everyDevice(), in, out.begin()); }), HasSubstr("too short"));
}

}  // namespace
}  // namespace rhizome::testing
