// `verify` on several devices. Every rank gets the same report, or the same error.
#include <cstdlib>
#include <memory>

#include "tests/split/team.hpp"

namespace rhizome::testing {
namespace {

int itemsRunOnHost = 0;

struct RHIZOME_KERNEL Replace {
  std::vector<long> values = std::vector<long>(96);
  std::vector<int*> made = std::vector<int*>(96);
  std::size_t differing = 1000;

  void gpuMethod() {
    const std::size_t i = globalId();
    if (!onDevice()) ++std::atomic_ref(itemsRunOnHost);
    values[i] = static_cast<long>(localId()) + std::rand() + (i == differing && onDevice());
    delete std::exchange(made[i], made[i] ? nullptr : new int(static_cast<int>(i)));
  }
};

detail::VerifyTarget wholeTeam() { return team.group ? detail::VerifyTarget(*team.group) : *team.cluster; }

TEST(VerifySplit, ComparesTheMergedResultWithTheHosts) {
  Replace kernel;
  EXPECT_TRUE(team.group ? MatchesHost(*team.group, kernel, 96) : MatchesHost(*team.cluster, kernel, 96));
  EXPECT_THAT(team.shares(), ::testing::Each(::testing::Gt(0)));
  EXPECT_EQ(kernel.made[95] && *kernel.made[95] == 95, team.isLeader());

  kernel.differing = team.isLeader() ? 90 : 0;
  const Report report = verify(wholeTeam(), kernel, 96);
  ASSERT_EQ(report.differenceCount(), 1U) << report;
  EXPECT_EQ(report.differences()[0].path, "values[90]");
  EXPECT_TRUE(verify(wholeTeam(), kernel, 0).ok());

  itemsRunOnHost = 0;
  EXPECT_THROW(verify(wholeTeam(), kernel, 97), KernelFault);
  EXPECT_EQ(itemsRunOnHost, 0);
  EXPECT_THROW(verify(DeviceGroup({Device::host()}), kernel), DeviceError);
  const Device host = Device::host();
  EXPECT_THROW(verify(std::cref(host), kernel), DeviceError);
}

struct RHIZOME_KERNEL Locate {
  bool isOdd = false;
  std::size_t place = 0;
  void gpuMethod() { place = globalId() + (isOdd && onDevice()); }
};

TEST(VerifySplit, TakesABatch) {
  std::vector<Locate> kernels(team.isLeader() ? 50 : 0);
  if (team.isLeader()) kernels[41].isOdd = true;
  const Report report = verifyEach(wholeTeam(), kernels);
  ASSERT_EQ(report.differenceCount(), 1U) << report;
  EXPECT_EQ(report.differences()[0].path, "[41].place");
}

}  // namespace
}  // namespace rhizome::testing
