// Locals that outlive a barrier, in groups so large that together they pass the usual size of a thread's stack.
#include <sys/resource.h>

#include <cstdlib>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL KeepAcrossBarrier {
  static constexpr int length = 1400;
  std::vector<int> picks;

  void gpuMethod() {
    int kept[length];
    for (int i = 0; i < length; ++i) kept[i] = i * picks[globalId()];
    barrier();
    picks[globalId()] = kept[picks[globalId()]];
  }
};

void runGroupOf(std::size_t items) {
  KeepAcrossBarrier kernel{std::vector<int>(items, 7)};
  kernel.picks.back() = 1399;
  testDevice().run(kernel, Range(items).groupedBy(items));
  EXPECT_EQ(kernel.picks.front(), 49);
  EXPECT_EQ(kernel.picks.back(), 1399 * 1399);
}

TEST(PrivateMemory, OfTheLargestGroupOutlivesABarrier) {
  // With other drivers, the limit depends on the kernel.
  const DeviceInfo& device = testDevice().info();
  runGroupOf(device.platform == "Portable Computing Language" ? device.maxGroupSize : 256);
}

TEST(PrivateMemory, PastTheStackOfTheLaunchingThreadIsRefused) {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (stack.rlim_cur != 4 << 20 || !std::getenv("POCL_DEVICES"))
    GTEST_SKIP() << "PrivateMemory.AlsoOnTheLaunchingThread runs this on PoCL's basic device, with a stack of 4 MiB";
  EXPECT_THAT(messageOf<DeviceError>([] { runGroupOf(1024); }),
              AllOf(HasSubstr("5734400 bytes of locals"), HasSubstr("ulimit -s")));
  runGroupOf(512);
}

}  // namespace
}  // namespace rhizome::testing
