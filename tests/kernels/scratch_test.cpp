// A launch finds the stack and the memory that it needs, up to the caps, with no tuning.
#include <numeric>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL Descend {
  std::vector<unsigned> depths;

  static unsigned descend(unsigned n) { return n == 0 ? 1 : descend(n - 1) % 1009 * 31 + n; }
  void gpuMethod() { depths[globalId()] = descend(depths[globalId()]); }
};

TEST(Scratch, OneDeepItemAmongManyGetsItsStack) {
  Descend kernel{std::vector<unsigned>(5000, 3)};
  kernel.depths[4321] = 5000;
  EXPECT_TRUE(RunsLikeHost(kernel, 5000));
}

TEST(Scratch, EndlessRecursionEndsAtTheCap) {
  Descend kernel{std::vector<unsigned>(100'000, ~0U)};
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, 100'000, {.stackBytes = 1 << 16}); }),
              AllOf(HasSubstr("scratch_test.cpp"), HasSubstr("65536"), HasSubstr("stackBytes")));
  EXPECT_THAT(kernel.depths, ::testing::Each(~0U));
}

struct RHIZOME_KERNEL Scratch {
  std::vector<int> sums;
  int length = 0;

  void gpuMethod() {
    std::vector<int> scratch;
    for (int i = 0; i < length; ++i) scratch.push_back(i + static_cast<int>(globalId()));  // NOLINT(performance-*)
    sums[globalId()] = std::accumulate(scratch.begin(), scratch.end(), 0);
  }
};

TEST(Scratch, AMillionItemsEachBuildAVector) {
  Scratch kernel{std::vector<int>(1'000'000), 5};
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.sums.size()));
}

struct RHIZOME_KERNEL Churn {
  std::vector<std::vector<char>> kept;
  int rounds = 0;
  bool keeps = false;

  void gpuMethod() {
    for (int round = 0; round < rounds; ++round) {
      if (!keeps) kept.clear();
      kept.emplace_back(100'000, 'x');
    }
  }
};

TEST(Scratch, TheCapIsOnLiveAllocations) {
  const Options options{.allocationBytes = 1 << 20};
  Churn kernel{{}, 100, false};
  testDevice().run(kernel, 1, options);
  kernel.keeps = true;
  EXPECT_THAT(messageOf<KernelFault>([&] { testDevice().run(kernel, 1, options); }), HasSubstr("allocationBytes"));
  EXPECT_EQ(kernel.kept.size(), 1U);
  testDevice().run(kernel);  // More than the first arena holds.
  EXPECT_EQ(kernel.kept.size(), 101U);
}

}  // namespace
}  // namespace rhizome::testing
