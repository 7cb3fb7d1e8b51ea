// The parts of a split launch share one snapshot of packed rows.
#include <rhizome/device_group.hpp>
#include <vector>

#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::split_rows {

/// So many that the array of rows is sent by itself.
constexpr std::size_t count = 12000;

struct RHIZOME_KERNEL Firsts {
  std::vector<std::vector<int>> rows = std::vector(count, std::vector{7});
  std::vector<int> firsts = std::vector<int>(count);
  void gpuMethod() { firsts[globalId()] += rows[globalId()][0]; }
};

TEST(SplitRows, AreSentOnceToEachDevice) {
  Firsts kernel;
  const std::size_t toOne = DeviceGroup({testDevice()}).run(kernel, count).bytesToDevice;
  EXPECT_THAT(DeviceGroup({testDevice(), testDevice()}).run(kernel, count).bytesToDevice, IfOptimized(2 * toOne));
  EXPECT_THAT(kernel.firsts, ::testing::Each(14));
}

}  // namespace rhizome::testing::split_rows
