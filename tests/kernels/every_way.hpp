// For tests that must hold in `Device::run`, on a mirror and in a split launch alike.
#pragma once

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

enum class Way : std::uint8_t { Run, Mirror, Group };

class EveryWay : public ::testing::TestWithParam<Way> {
 protected:
  /// Afterwards the host's objects are up to date.
  template <class Kernel>
  static Stats launch(Kernel& kernel, const Range& range = 1) {
    if (GetParam() == Way::Run) return testDevice().run(kernel, range);
    if (GetParam() == Way::Group) return DeviceGroup({testDevice(), testDevice()}).run(kernel, range);
    Mirror mirror(testDevice());
    const Stats stats = mirror.run(kernel, range);
    mirror.pull();
    return stats;
  }
};

inline const auto allWays = ::testing::Values(Way::Run, Way::Mirror, Way::Group);

inline std::string nameOfWay(const ::testing::TestParamInfo<Way>& way) {
  return way.param == Way::Run ? "Run" : way.param == Way::Mirror ? "Mirror" : "Group";
}

}  // namespace rhizome::testing
