// Which bytes cross to a device and back.
#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::transfers {

constexpr std::size_t side = 512, items = side * side, slack = 1 << 14;

struct Pair {
  int first, second;
  bool operator==(const Pair&) const = default;
};

struct RHIZOME_KERNEL Paint {
  std::vector<int> inputs = std::vector(items, 3);
  std::vector<Pair> pixels = std::vector(items, Pair{-1, -1});
  std::size_t pitch = side, skipped = side;

  void gpuMethod() {
    if (globalId(0) >= skipped) return;
    Pair& pixel = pixels[globalId(1) * pitch + globalId(0)];
    pixel.first = inputs[globalId(0)];
    pixel.second = 1;
  }
};

TEST(Transfers, SkipWhatIsOverwrittenUnreadAndFetchOnlyWhatIsWritten) {
  Paint kernel;
  const Stats stats = testDevice().run(kernel, Range(side, side));
  EXPECT_THAT(stats.bytesToDevice, IfOptimized(::testing::Lt(items * sizeof(int) + slack)));
  EXPECT_LT(stats.bytesFromDevice, items * sizeof(Pair) + slack);
  EXPECT_EQ(std::ranges::count(kernel.pixels, Pair{3, 1}), items);
}

TEST(Transfers, KeepWhatALaunchLeavesUnwritten) {
  testDevice().run(Paint(), Range(side, side));  // Leaves other values in the device's buffer.
  EXPECT_TRUE(RunsLikeHost(Paint(), Range(side, side - 1)));
  EXPECT_TRUE(RunsLikeHost(Paint(), Range(side - 1, side)));
  EXPECT_TRUE(RunsLikeHost(Paint{.skipped = side - 1}, Range(side, side)));
  EXPECT_TRUE(RunsLikeHost(Paint{.pitch = 0}, Range(side, 1)));
}

struct RHIZOME_KERNEL Patch {
  std::vector<Pair> halves = std::vector(items, Pair{5, 6});
  std::vector<int> counts = std::vector(items, 7), some = std::vector(items, 8);

  void gpuMethod() {
    halves[globalId()].first = 1;
    if (++counts[globalId()] < 0) some[globalId()] = 0;
  }
};

TEST(Transfers, SendWhatIsReadOrWrittenInPart) {
  Patch kernel;
  EXPECT_GE(testDevice().run(kernel, items).bytesToDevice, items * (sizeof(Pair) + 2 * sizeof(int)));
  EXPECT_TRUE(RunsLikeHost(kernel, items));
}

struct RHIZOME_KERNEL Edit {
  std::vector<std::string> words;
  std::vector<std::vector<int>> rows;
  const int* chosen = nullptr;
  bool shortens = false;

  void gpuMethod() {
    const std::size_t i = globalId();
    words[i][0] = 'A';
    rows[i].back() += chosen ? *chosen : 1;
    if (shortens) rows[i].pop_back();
  }
};

TEST(Transfers, PackManyRowsUnlessTheyAreLentOrReshaped) {
  Edit kernel;
  for (std::size_t i = 0; i < 20'000; ++i) {
    kernel.words.emplace_back(1 + i % 40, 'b');
    kernel.rows.emplace_back(3 + i % 9, i).reserve(i % 16);
  }
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.rows.size()));
  kernel.chosen = kernel.rows[100].data();
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.rows.size()));
  kernel.chosen = nullptr;
  kernel.shortens = true;
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.rows.size()));
}

struct RHIZOME_KERNEL Increment {
  std::vector<int> values;
  void gpuMethod() { ++values[globalId()]; }
};

TEST(Transfers, MoveMoreThanTheRingHolds) {
  Increment kernel{std::vector<int>((15 << 20) + 3)};
  for (std::size_t i = 0; i < kernel.values.size(); ++i) kernel.values[i] = static_cast<int>(i);
  testDevice().run(kernel, kernel.values.size());
  EXPECT_TRUE(std::ranges::equal(kernel.values, std::views::iota(1, static_cast<int>(kernel.values.size()) + 1)));
}

}  // namespace rhizome::testing::transfers
