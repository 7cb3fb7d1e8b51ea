// How a split launch is shared out, from figures that are given and not timed.
#include "runtime/split/load_balancer.hpp"

#include <gmock/gmock.h>

#include "runtime/launch/device_selection.hpp"
#include "runtime/support/extents.hpp"

namespace rhizome::runtime::split {
namespace {

using ::testing::ElementsAre;
using namespace std::chrono_literals;

DeviceInfo deviceWith(unsigned computeUnits, DeviceType type = DeviceType::Cpu, const char* selector = "") {
  DeviceInfo device;
  device.computeUnits = computeUnits;
  device.clockMegahertz = 1;
  device.type = type;
  device.selector = selector;
  return device;
}

TEST(LoadBalancer, GuessesBySizeAndThenFollowsWhatWasMeasured) {
  LoadBalancer balancer(std::array{deviceWith(1), deviceWith(3)});
  EXPECT_THAT(balancer.divide(102), ElementsAre(0, 26, 102));
  balancer.note(std::array{LoadBalancer::Timing{100, 10ms}, LoadBalancer::Timing{300, 120ms}});
  EXPECT_THAT(balancer.divide(102), ElementsAre(0, 81, 102));
  balancer.note(std::array{LoadBalancer::Timing{100, 1s}, LoadBalancer::Timing{100, 1s}});
  EXPECT_THAT(balancer.divide(92), ElementsAre(0, 61, 92));
}

TEST(LoadBalancer, KeepsASlowDeviceMeasuredAndGivesALoneGroupToAFastOne) {
  const LoadBalancer balancer(std::array{deviceWith(1), deviceWith(100, DeviceType::Gpu)});
  EXPECT_THAT(balancer.divide(10), ElementsAre(0, 1, 10));
  EXPECT_THAT(balancer.divide(1), ElementsAre(0, 0, 1));
}

TEST(LoadBalancer, DealsEachGroupOnce) {
  const LoadBalancer balancer(std::array{deviceWith(1), deviceWith(2), deviceWith(1)});
  for (const Extent& groups : {Extent{1, 1, 1}, Extent{1001, 1, 1}, Extent{50, 397, 2}, Extent{2, 3, 2}}) {
    std::vector<int> dealt(volume(groups));
    for (const auto& boxes : balancer.deal(groups))
      for (const auto& [first, count] : boxes)
        for (std::size_t index = 0; index < volume(count); ++index) {
          const Extent inBox = positionAt(index, count);
          ++dealt.at(linearIndex({first[0] + inBox[0], first[1] + inBox[1], first[2] + inBox[2]}, groups));
        }
    EXPECT_THAT(dealt, ::testing::Each(1));
  }
  EXPECT_EQ(balancer.deal({50, 397, 2}).front().size(), 8U);
}

TEST(Ranks, TakeTheDevicesOfTheBestKindInTurn) {
  const std::array devices{deviceWith(64, DeviceType::Cpu, "cpu"), deviceWith(8, DeviceType::Gpu, "small"),
                           deviceWith(9, DeviceType::Gpu, "large")};
  const auto at = [&](std::size_t place) { return deviceInTurn(devices, devices[2], place).selector; };
  EXPECT_THAT((std::array{at(0), at(1), at(2)}), ElementsAre("large", "small", "large"));
}

}  // namespace
}  // namespace rhizome::runtime::split
