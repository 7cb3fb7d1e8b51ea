// Eight threads share one `Device` from before it is opened.
#include <latch>
#include <memory>
#include <numeric>
#include <thread>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct RHIZOME_KERNEL AppendSum {
  std::shared_ptr<const std::vector<int>> terms;
  std::vector<int> sums;

  void gpuMethod() { sums.push_back(std::accumulate(terms->begin(), terms->end(), 0)); }
};

struct RHIZOME_KERNEL DivideAll {
  std::vector<int> values = std::vector<int>(8, 1 << 30);
  int divisor = 2;

  void gpuMethod() { values[globalId()] /= divisor; }
};

void launchInEveryWay(const std::shared_ptr<const std::vector<int>>& terms) {
  constexpr std::size_t rounds = 20;
  const Device device = testDevice();
  static const DeviceGroup group({device, device});
  Mirror mirror(device);
  std::vector<AppendSum> appenders(2, {terms, {}});
  DivideAll copied;
  DivideAll resident;
  AppendSum residentAppender{terms, {}};
  for (std::size_t round = 0; round < rounds; ++round) {
    appenders[0].terms = nullptr;  // Other threads are reading the count that this changes.
    appenders[0].terms = terms;
    device.runEach(appenders);
    group.runEach(appenders);
    device.runAsync(copied, 8).get();
    mirror.run(resident, 8);
    mirror.run(residentAppender);
    mirror.pull();
    EXPECT_THROW(device.run(DivideAll{.divisor = 0}, 8), KernelFault);
    EXPECT_TRUE(RoundTrips(appenders));
  }
  EXPECT_EQ(appenders[1].sums, std::vector<int>(2 * rounds, 6));
  EXPECT_EQ(residentAppender.sums, std::vector<int>(rounds, 6));
  EXPECT_THAT(copied.values, ::testing::Each(1 << (30 - rounds)));
  EXPECT_EQ(resident.values, copied.values);
}

TEST(Threads, ShareADeviceAndWhatTheyOnlyRead) {
  constexpr int threadCount = 8;
  const auto terms = std::make_shared<const std::vector<int>>(std::vector{1, 2, 3});
  std::latch start(threadCount);
  std::vector<std::jthread> threads(threadCount);
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      start.arrive_and_wait();
      launchInEveryWay(terms);
    });
  threads.clear();
  EXPECT_EQ(terms.use_count(), 1);
}

}  // namespace
}  // namespace rhizome::testing
