// What happens while a driver builds: the line in the log, `prepare`, and where the time is counted.
#include <thread>

#include "tests/failures/faulty_layer.hpp"
#include "tests/kernels/on_device.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing::builds {

using namespace std::chrono_literals;

/// Each number gives a kernel that has not been built yet.
template <int Number>
struct RHIZOME_KERNEL Fill {
  std::vector<int> numbers = std::vector<int>(100);

  void gpuMethod() { numbers[globalId()] = Number; }
};

TEST(Builds, ALongOneIsLoggedOnceAndPassesNoTimeout) {
  const ScopedVariable slow("FAULTY_SLOW_BUILD", "2200");
  Fill<1> kernel;
  ::testing::internal::CaptureStderr();
  const Stats stats = testDevice().run(kernel, 100, {.timeout = 2s});
  testDevice().run(kernel, 50);
  const std::string log = ::testing::internal::GetCapturedStderr();

  EXPECT_THAT(log, AllOf(HasSubstr("building"), HasSubstr("Fill<1>"), HasSubstr("cached")));
  EXPECT_EQ(std::ranges::count(log, '\n'), 1);
  EXPECT_GE(stats.build, 2200ms);
  EXPECT_EQ(
      stats.build + stats.serialize + stats.upload + stats.execute + stats.download + stats.deserialize + stats.waiting,
      stats.total);
}

TEST(Builds, PrepareLeavesTheObjectsAloneAndTheLaunchNoneToMake) {
  Fill<2> kernel;
  const std::size_t earlier = finishedBuilds();
  testDevice().prepare(kernel);
  while (finishedBuilds() == earlier) std::this_thread::yield();
  EXPECT_THAT(kernel.numbers, ::testing::Each(0));

  testDevice().run(kernel, 100);
  EXPECT_THAT(kernel.numbers, ::testing::Each(2));
  EXPECT_EQ(finishedBuilds(), earlier + 1);
}

TEST(Builds, ALaunchWaitsForTheOneThatPrepareBegan) {
  Fill<3> kernel;
  const std::size_t earlier = finishedBuilds();
  testDevice().prepare(kernel, 100);
  testDevice().run(kernel, 100);
  EXPECT_THAT(kernel.numbers, ::testing::Each(3));
  EXPECT_EQ(finishedBuilds(), earlier + 1);
}

TEST(Builds, AProgramMayEndWhileItPrepares) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto prepareAndExit = [] {
    Device::host().prepare(Fill<4>());
    testDevice().prepare(Fill<4>());
    std::this_thread::sleep_for(20ms);
    std::exit(7);  // NOLINT(concurrency-mt-unsafe)
  };
  EXPECT_EXIT(prepareAndExit(), ::testing::ExitedWithCode(7), "");
}

}  // namespace rhizome::testing::builds
