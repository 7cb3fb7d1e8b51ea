// Batches larger than a device's buffer, which the tests of Pieces shrink to 16 MiB, and messages past 2 GiB.
#include <atomic>
#include <numeric>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL SumOwnValues {
  const std::vector<int>* weights;
  std::atomic<long>* total;
  std::vector<int> values = std::vector<int>(50'000, 1);
  std::vector<long> sums = {};

  void gpuMethod() {
    values[globalId()] = (*weights)[globalId()];
    sums.push_back(std::accumulate(values.begin(), values.end(), 0L) + static_cast<long>(globalSize()));
    *total += sums.back();
  }
};

struct Pieces : ::testing::Test {
  static constexpr long count = 301;

  Pieces() { std::iota(weights.begin(), weights.end(), 0); }

  void expectDone() const {
    for (long index = 0; index < count; ++index) ASSERT_THAT(kernels[index].sums, ElementsAre(49'999 + index + count));
    EXPECT_EQ(total, count * (49'999 + count) + count * (count - 1) / 2);
  }

  std::vector<int> weights = std::vector<int>(100'000);
  std::atomic<long> total = 0;
  std::vector<SumOwnValues> kernels{count, {&weights, &total}};
};

TEST_F(Pieces, RunOnOneDevice) {
  EXPECT_GT(testDevice().runEach(kernels).bytesToDevice, 3 * testDevice().info().maxAllocation);
  expectDone();
}

TEST_F(Pieces, RunOnSeveral) {
  team.runEach(kernels);
  if (team.isLeader()) expectDone();
}

TEST_F(Pieces, ChangeNothingIfTheLastFails) {
  kernels.back().values.resize(1);
  EXPECT_EQ(thrownBy<KernelFault>([&] { testDevice().runEach(kernels); }).workItem(), count - 1U);
  EXPECT_EQ(thrownBy<KernelFault>([&] { team.runEach(kernels); }).workItem(), count - 1U);
  EXPECT_EQ(total, 0);
  EXPECT_TRUE(kernels.front().sums.empty());
}

TEST_F(Pieces, CannotCutOneKernelOrWhatAllShare) {
  weights.resize(5'000'000);
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().runEach(kernels); }), HasSubstr("is 16777216 bytes"));
  EXPECT_THAT(messageOf<DeviceError>([&] { team.runEach(kernels); }), HasSubstr("is 16777216 bytes"));
}

struct RHIZOME_KERNEL IncrementLast {
  std::vector<std::uint64_t> words;

  void gpuMethod() {
    if (globalId() + 1 == globalSize())
      for (std::uint64_t& word : words) ++word;
  }
};

TEST(Huge, MessagesGoBothWays) {
  IncrementLast kernel;
  if (team.isLeader()) kernel.words.resize((std::size_t{1} << 28) + 1'000'003);
  std::iota(kernel.words.begin(), kernel.words.end(), 0);
  team.run(kernel, 2);
  std::size_t wrong = 0;
  for (std::size_t index = 0; index < kernel.words.size(); ++index) wrong += kernel.words[index] != index + 1 ? 1 : 0;
  EXPECT_EQ(wrong, 0U);
  EXPECT_THAT(team.shares(), ElementsAre(0.5, 0.5));
}

}  // namespace
}  // namespace rhizome::testing
