// Launches from several threads that share objects.
#include <atomic>
#include <functional>
#include <span>
#include <thread>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::concurrency {

constexpr int rounds = 20;

void repeatTogether(const std::vector<std::function<void()>>& launches) {
  std::vector<std::jthread> threads;
  threads.reserve(launches.size());
  for (const auto& launch : launches)
    threads.emplace_back([&] {
      for (int round = 0; round < rounds; ++round) launch();
    });
}

struct RHIZOME_KERNEL Tally {
  std::atomic<int>* sum;
  void gpuMethod() const { *sum += 3; }
};

TEST(ConcurrentLaunches, LoseNoUpdateWhicheverWayTheyStart) {
  const Device device = testDevice();
  const DeviceGroup group{device, device};
  std::atomic<int> sum = 0;
  const Tally kernel{&sum};
  const std::vector kernels(64, kernel);
  repeatTogether({[&] { device.run(kernel, 64); }, [&] { device.runAsync(kernel, 64).get(); },
                  [&] { device.runEach(kernels); }, [&] { group.run(kernel, 64); }, [&] { group.runEach(kernels); },
                  [&] { EXPECT_TRUE(RunsLikeHost(kernel, 64)); }});
  EXPECT_EQ(sum, 6 * rounds * 64 * 3);
}

struct RHIZOME_KERNEL Append {
  std::vector<std::vector<int>>& rows;
  void gpuMethod() const { rows.emplace_back(3, static_cast<int>(rows.size())); }
};

TEST(ConcurrentLaunches, FollowPointersThatAnotherHasChanged) {
  std::vector<std::vector<int>> rows;
  const DeviceGroup group{testDevice(), testDevice()};
  const auto append = [&] { testDevice().run(Append{rows}); };
  repeatTogether({append, append, append, [&] { group.run(Append{rows}); }});
  ASSERT_EQ(rows.size(), 4U * rounds);
  for (int row = 0; row < 4 * rounds; ++row) EXPECT_THAT(rows[row], ElementsAre(row, row, row));
}

struct RHIZOME_KERNEL RaiseRows {
  std::span<std::vector<int>> rows;
  void gpuMethod() const { ++rows[globalId()][0]; }
};

struct RHIZOME_KERNEL RaiseOne {
  std::span<int> values;
  void gpuMethod() const { ++values[0]; }
};

TEST(ConcurrentLaunches, ShareARowOfATable) {
  std::vector rows(2000, std::vector{0});
  const RaiseOne one{rows[1500]};
  repeatTogether({[&] { testDevice().run(RaiseRows{rows}, rows.size()); }, [&] { testDevice().run(one); }});
  EXPECT_EQ(rows[0][0], rounds);
  EXPECT_EQ(rows[1500][0], 2 * rounds);
}

TEST(ConcurrentLaunches, GoOnAfterOneHasFailed) {
  std::vector rows(1, std::vector{0});
  repeatTogether({[&] { EXPECT_THROW(testDevice().run(RaiseRows{rows}, 2), KernelFault); },
                  [&] { testDevice().run(RaiseRows{rows}); }});
  EXPECT_EQ(rows[0][0], rounds);
}

}  // namespace rhizome::testing::concurrency
