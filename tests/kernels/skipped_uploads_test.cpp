// An array that is not sent, because the kernel overwrites it, when the launch does not go straight through.
#include <algorithm>
#include <vector>

#include "tests/kernels/on_device.hpp"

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

TEST(SkippedUploads, AreOverwrittenAgainAfterALackOfRoom) {
  Overwrite kernel;
  EXPECT_LT(testDevice().run(kernel, items).bytesToDevice, items * sizeof(int) / 2);
  EXPECT_EQ(std::ranges::count(kernel.out, 1), items);
  EXPECT_EQ(kernel.depths[1], 20'000);
}

}  // namespace rhizome::testing::skipped
