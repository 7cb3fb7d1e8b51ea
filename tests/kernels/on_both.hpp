// For tests that must hold on the device under test and on `Device::host()` alike.
#pragma once

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

class OnBoth : public ::testing::TestWithParam<bool> {
 protected:
  static Device device() { return GetParam() ? testDevice() : Device::host(); }
};

inline const auto bothSides = ::testing::Bool();

inline std::string nameOfSide(const ::testing::TestParamInfo<bool>& side) { return side.param ? "Device" : "Host"; }

}  // namespace rhizome::testing
