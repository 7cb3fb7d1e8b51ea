// Each kernel of the algorithms, on more elements than an `int` can count.
#include <algorithm>

#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

TEST(Huge, RangesAreRight) {
  constexpr std::size_t perValue = (std::size_t{1} << 23) + 5;
  std::vector<std::uint8_t> bytes(256 * perValue, 1);
  const auto startsAt = [&](auto valueAt) {
    for (std::size_t run = 0; run < 256; ++run)
      if (bytes[run * perValue] != valueAt(run) || bytes[(run + 1) * perValue - 1] != valueAt(run)) return false;
    return true;
  };
  Mirror mirror(testDevice());

  rhizome::inclusive_scan(mirror, bytes, bytes.begin());  // It wraps around, so each value is as common.
  rhizome::sort(mirror, bytes, std::greater());
  mirror.pull(bytes);
  EXPECT_TRUE(startsAt([](std::size_t run) { return 255 - run; }));
  EXPECT_EQ(rhizome::find(mirror, bytes, 0) - bytes.begin(), 255 * perValue);

  rhizome::sort(mirror, bytes, [](int left, int right) { return left < right; });
  const auto middle = rhizome::partition(mirror, bytes, [](int value) { return value != 0; });
  rhizome::reverse(mirror, bytes);
  mirror.pull(bytes);
  EXPECT_EQ(middle - bytes.begin(), 255 * perValue);
  EXPECT_TRUE(startsAt([](std::size_t run) { return (256 - run) % 256; }));
}

}  // namespace
}  // namespace rhizome::testing
