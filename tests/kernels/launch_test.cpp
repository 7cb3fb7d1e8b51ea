// Launches: their shapes, their statistics, `runEach`, `verify`, and the choice of device.
#include <algorithm>
#include <future>
#include <list>
#include <memory>
#include <numeric>
#include <span>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

/// Each item signs its own cell. An item past the end of the range would fault, or sign a neighbour's.
struct RHIZOME_KERNEL SignIn {
  std::vector<std::size_t> signatures;

  static bool consistent(unsigned d) {
    return globalId(d) == groupId(d) * groupSize(d) + localId(d) && groupId(d) < groupCount(d);
  }
  void gpuMethod() {
    const std::size_t cell = globalId(0) + globalSize(0) * (globalId(1) + globalSize(1) * globalId(2));
    if (onDevice() && consistent(0) && consistent(1) && consistent(2)) signatures[cell] += cell + 1;
  }
};

TEST(Launches, RunEveryItemOnceWhateverTheShape) {
  for (const Range& range : {Range(0), Range(1), Range(4099), Range(5, 0), Range(41, 23), Range(1, 1, 9),
                             Range(7, 3, 13), Range(12, 10).groupedBy(4, 5)}) {
    SignIn kernel{std::vector<std::size_t>(range.itemCount())};
    testDevice().run(kernel, range);
    std::vector<std::size_t> expected(range.itemCount());
    std::iota(expected.begin(), expected.end(), 1);
    EXPECT_EQ(kernel.signatures, expected);
  }
}

TEST(Launches, RefuseAGroupThatTheDeviceCannotRun) {
  const std::size_t tooMany = testDevice().info().maxGroupSize * 2;
  EXPECT_THAT(messageOf<DeviceError>([&] { testDevice().run(SignIn{}, Range(tooMany).groupedBy(tooMany)); }),
              HasSubstr(std::to_string(tooMany)));
}

struct RHIZOME_KERNEL AddInto {
  std::span<const float> a, b;
  std::span<float> sum;

  void gpuMethod() const { sum[globalId()] = a[globalId()] + b[globalId()]; }
};

TEST(Launches, WriteOnlyThePartOfAnArrayThatASpanCovers) {
  const std::vector<float> a = {1, 2, 3}, b = {0.5, 0.25, 0.125};
  std::vector<float> sum(5, -1);
  testDevice().run(AddInto{a, b, std::span(sum).subspan(1, 3)}, 3);
  EXPECT_THAT(sum, ElementsAre(-1, 1.5, 2.25, 3.125, -1));
}

TEST(Launches, ReportWhatTheyMoved) {
  constexpr std::size_t count = 100'003;
  std::vector<float> a(count, 1), b(count, 2), sum(count);
  const Stats stats = testDevice().run(AddInto{a, b, sum}, count);
  EXPECT_EQ(sum, std::vector<float>(count, 3));
  EXPECT_GE(stats.bytesToDevice, 2 * count * sizeof(float));
  EXPECT_GE(stats.bytesFromDevice, count * sizeof(float));
  EXPECT_GE(stats.total, stats.build + stats.serialize + stats.deserialize);
  EXPECT_THAT(::testing::PrintToString(stats), HasSubstr("execute"));
}

TEST(Launches, MayComeFromSeveralThreads) {
  const auto countTo = [](float step) {
    std::vector<float> totals(64), steps(64, step);
    for (int round = 0; round < 50; ++round) testDevice().run(AddInto{totals, steps, totals}, totals.size());
    return totals.back();
  };
  auto ones = std::async(std::launch::async, countTo, 1.F);
  auto threes = std::async(std::launch::async, countTo, 3.F);
  EXPECT_EQ(ones.get(), 50);
  EXPECT_EQ(threes.get(), 150);
}

TEST(Launches, ASimpleKernelCarriesNothingThatItDoesNotUse) {
  EXPECT_THAT(std::string(openclSource<AddInto>()),
              AllOf(HasSubstr("kernel void"), Not(HasSubstr("cl_khr_fp64")), Not(HasSubstr("stack"))));
}

class RHIZOME_KERNEL RankedLongs {
 public:
  explicit RankedLongs(long seed = 1)
      : scalar_(seed << 40), row_(3, scalar_), plane_(2, row_), cube_(seed % 3 + 1, plane_) {}

  void gpuMethod() { cube_.back()[1][2] += plane_[1][0] += row_[2] += scalar_ += static_cast<long>(globalId()); }
  long last() const { return cube_.back()[1][2]; }

 private:
  long scalar_;
  std::vector<long> row_;
  std::vector<std::vector<long>> plane_;
  std::vector<std::vector<std::vector<long>>> cube_;
};

TEST(RunEach, GivesEachObjectItsIndex) {
  std::vector<RankedLongs> kernels;
  EXPECT_EQ(testDevice().runEach(kernels).bytesToDevice, 0U);
  for (long seed = 0; seed < 70; ++seed) kernels.emplace_back(seed);
  EXPECT_TRUE(IsClean(verifyEach(testDevice(), kernels)));
  EXPECT_EQ(kernels[69].last(), (4 * 69L << 40) + 69);
}

TEST(RunEach, TakesScatteredObjectsAndPointers) {
  std::list<RankedLongs> listed(4);
  testDevice().runEach(listed);
  EXPECT_EQ(listed.back().last(), (4L << 40) + 3);

  std::vector<std::unique_ptr<RankedLongs>> owned(2);
  std::ranges::generate(owned, [] { return std::make_unique<RankedLongs>(); });
  EXPECT_TRUE(IsClean(verifyEach(testDevice(), owned)));
  EXPECT_EQ(owned[1]->last(), (4L << 40) + 1);
}

struct RHIZOME_KERNEL TwoFaced {
  std::vector<std::vector<double>> rows{{1, 1}, {1, 1, 1}};

  void gpuMethod() { rows[globalId()].back() += onDevice() && globalId() == 1 ? 0.5 : 1; }
};

TEST(Verify, NamesWhatDiffersAndKeepsTheDevicesResult) {
  TwoFaced kernel;
  const Report report = verify(testDevice(), kernel, 2);
  ASSERT_EQ(report.differenceCount(), 1U);
  EXPECT_THAT(report.differences()[0], ::testing::FieldsAre("rows[1][2]", "2", "1.5"));
  EXPECT_EQ(kernel.rows[1][2], 1.5);
  EXPECT_TRUE(RunsLikeHost(kernel, 2, {.absolute = 0.5}));
}

TEST(Devices, OpenWhatIsListed) {
  ASSERT_FALSE(listDevices().empty());
  for (const DeviceInfo& listed : listDevices()) {
    EXPECT_EQ(Device::open(listed.selector).info().name, listed.name);
    EXPECT_GT(listed.maxAllocation, 0U);
  }
  EXPECT_EQ(Device::open("Host").info().type, DeviceType::Host);
}

}  // namespace
}  // namespace rhizome::testing
