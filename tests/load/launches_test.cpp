// Launches by the hundred thousand must leave nothing behind, in the runtime or in the driver.
#include <unistd.h>

#include <fstream>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

std::size_t residentBytes() {
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

struct RHIZOME_KERNEL CountLaunches {
  std::vector<int> counts = std::vector<int>(4);
  void gpuMethod() { ++counts[globalId()]; }
};

struct RHIZOME_KERNEL ReplaceText {
  std::string text;
  void gpuMethod() { text = std::string(100, 'x') + text.substr(0, 1); }
};

TEST(Launches, ByTheHundredThousandKeepMemoryFlat) {
  const Device device = testDevice();
  Mirror mirror(device);
  CountLaunches copied;
  CountLaunches resident;
  ReplaceText allocating;
  const auto launch = [&](int rounds) {
    for (int round = 0; round < rounds; ++round) {
      device.run(copied, 4);
      if (round % 10 == 0) mirror.run(resident, 4);
      if (round % 10 == 0) device.run(allocating);
      if (round % 100 != 0) continue;
      mirror.pull();
      EXPECT_THROW(device.run(copied, 5), KernelFault);
    }
  };
  launch(1'000);
  const std::size_t before = residentBytes();
  launch(100'000);
  EXPECT_LT(residentBytes(), before + (1 << 20));
  EXPECT_THAT(copied.counts, ::testing::Each(101'000));
}

}  // namespace
}  // namespace rhizome::testing
