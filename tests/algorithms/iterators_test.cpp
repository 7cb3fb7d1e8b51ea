// The kinds of iterators and ranges that the algorithms take.
#include <algorithm>
#include <deque>
#include <numeric>

#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

TEST_P(Algorithms, TakePartsOfDeques) {
  for (const std::size_t length : {9, 1024, 5000}) {
    const auto in = numbers(length);
    std::deque<int> got(in.begin(), in.end()), want = got, positive(length), wantPositive(length);
    const auto isPositive = [](int number) { return number > 0; };
    rhizome::sort(on(), got.rbegin() + 3, got.rend() - 2);
    const auto end = rhizome::copy_if(on(), got, positive.begin(), isPositive);
    finish();
    std::sort(want.rbegin() + 3, want.rend() - 2);
    EXPECT_EQ(end - positive.begin(),
              std::ranges::copy_if(want, wantPositive.begin(), isPositive).out - wantPositive.begin());
    EXPECT_TRUE(same(got, want));
    EXPECT_TRUE(same(positive, wantPositive));
  }
}

TEST_P(Algorithms, TakeArraysOnTheStack) {
  int in[] = {5, 2, 8, 1};
  std::array<int, 4> out{0, 0, -1, -1};
  std::string text = "rhizome";
  EXPECT_EQ(rhizome::reduce(on(), in, in + 3), 15);
  EXPECT_EQ(rhizome::reduce(on(), in), 16);
  EXPECT_EQ(rhizome::copy_if(on(), in, out.begin(), [](int number) { return number > 4; }), out.begin() + 2);
  rhizome::reverse(on(), text);
  finish();
  EXPECT_THAT(out, ElementsAre(5, 8, -1, -1));
  EXPECT_EQ(text, "emozihr");
}

TEST_P(Algorithms, TakeComputedViews) {
  const std::vector<int> onHeap{1, 2, 3};
  const std::array onStack{1, 2, 3};
  std::deque<int> inBlocks(1000, 1);
  inBlocks.resize(600);
  for (const int factor : {2, 3}) {
    const auto scaled = std::views::transform([factor](int number) { return factor * number; });
    EXPECT_EQ(rhizome::reduce(on(), onHeap | scaled), 6 * factor);
    EXPECT_EQ(rhizome::reduce(on(), onStack | scaled | scaled), 6 * factor * factor);
    EXPECT_EQ(rhizome::reduce(on(), inBlocks | scaled), 600 * factor);
    std::vector<int> out(3);
    rhizome::copy(on(), std::views::iota(1, 4L) | scaled, out.rbegin());
    mirror.pull(out);
    EXPECT_THAT(out, ElementsAre(3 * factor, 2 * factor, factor));
  }
}

TEST_P(Algorithms, ReadBits) {
  std::vector<bool> bits(1000);
  bits[1] = bits[700] = true;
  EXPECT_EQ(rhizome::find(on(), bits.begin() + 2, bits.end(), true) - bits.begin(), 700);
}

TEST_P(Algorithms, RunWhereTheyAreTold) {
  const auto isElsewhere = [](int) { return !onDevice(); };
  EXPECT_EQ(rhizome::count_if(on(), std::views::iota(0, 10'000), isElsewhere), GetParam() == Way::Host ? 10'000 : 0);
}

TEST(LongRanges, PassTwoToThe32) {
  const auto ids = std::views::iota(std::uint64_t{0}, (std::uint64_t{1} << 32) + 4096);
  EXPECT_EQ(rhizome::reduce(testDevice(), ids), ids.size() / 2 * (ids.size() - 1));
}

TEST(WorkingMemory, NeverVisitsTheHost) {
  Mirror mirror(testDevice());
  std::vector<int> values(1 << 16);
  std::iota(values.rbegin(), values.rend(), 0);
  rhizome::sort(mirror, values);
  EXPECT_EQ(rhizome::reduce(mirror, values.begin(), values.begin() + 4), 6);
  EXPECT_EQ(values.back(), 0);
  EXPECT_LT(mirror.pull(values).bytesFromDevice, sizeof(int) * values.size() + 4096);
  EXPECT_TRUE(std::ranges::is_sorted(values));
}

}  // namespace
}  // namespace rhizome::testing
