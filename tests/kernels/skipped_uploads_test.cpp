// An array that is not sent, because the kernel overwrites it.
#include <algorithm>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::skipped {

constexpr std::size_t items = 1 << 17;

int depthOf(const int& left) { return left == 0 ? 0 : depthOf(left - 1) % 100'000 + 1; }

struct RHIZOME_KERNEL Overwrite {
  std::vector<int> out = std::vector(items, 7);
  std::vector<int> depths = {0, 0};
  std::size_t last = 1;
  void gpuMethod() {
    out[globalId()] = 1;
    if (globalId() == 5) depths[last] = depthOf(20'000);
  }
};

TEST(SkippedUploads, LeaveTheHostAloneAfterAFault) {
  Overwrite kernel{.last = 2};
  EXPECT_THROW(testDevice().run(kernel, items), KernelFault);
  EXPECT_EQ(std::ranges::count(kernel.out, 7), items);
}

TEST(SkippedUploads, AreOverwrittenAgainAfterRunningOutOfScratch) {
  Overwrite kernel;
  EXPECT_THAT(testDevice().run(kernel, items).bytesToDevice, IfOptimized(::testing::Lt(items * sizeof(int) / 2)));
  EXPECT_EQ(std::ranges::count(kernel.out, 1), items);
  EXPECT_EQ(kernel.depths[1], 20'000);
}

struct RHIZOME_KERNEL Fill {
  std::vector<int> out = std::vector(items + 3, 7);
  void gpuMethod() { out[globalId()] = static_cast<int>(globalId() % 8); }
};

class Overwriting : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, Overwriting, allWays, nameOfWay);

TEST_P(Overwriting, SendsOnlyWhatTheKernelLeaves) {
  Fill expected, actual;
  Device::host().run(expected, items);
  EXPECT_THAT(launch(actual, items).bytesToDevice, IfOptimized(::testing::Lt(items)));
  EXPECT_EQ(actual.out, expected.out);
}

int table[items];

struct RHIZOME_KERNEL FillVariable{void gpuMethod() const {table[globalId()] += 2;
}  // namespace rhizome::testing::skipped
}
;

TEST_P(Overwriting, BringsBackAVariableThatIsLargeEnoughToTravelDirectly) {
  std::ranges::fill(table, 1);
  FillVariable kernel;
  launch(kernel, items);
  EXPECT_EQ(std::ranges::count(table, 3), items);
}

}  // namespace rhizome::testing::skipped
