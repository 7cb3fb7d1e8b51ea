// What the end-to-end tests share: the device under test, and checks against the host.
#pragma once

#include <gmock/gmock.h>

#include <rhizome/gtest.hpp>
#include <stdexcept>
#include <utility>

#include "tests/support/thrown.hpp"

namespace rhizome::testing {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

/// `Device::best()`, but never its fallback to the host.
inline Device testDevice() {
  const Device device = Device::best();
  if (device.info().type == DeviceType::Host) throw std::runtime_error("this test needs an OpenCL device");
  return device;
}

/// Runs `kernel` on the device under test, and compares all that it reaches with a run on the host.
template <class Kernel>
::testing::AssertionResult RunsLikeHost(Kernel&& kernel, const Range& range = 1, const Tolerance& tolerance = {}) {
  return MatchesHost(testDevice(), std::forward<Kernel>(kernel), range, tolerance);
}

}  // namespace rhizome::testing
