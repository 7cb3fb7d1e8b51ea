// Choosing among devices, on an imagined machine that has several.
#include "runtime/launch/device_selection.hpp"

#include <gmock/gmock.h>

#include "rhizome/errors.hpp"
#include "tests/support/thrown.hpp"

namespace rhizome::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

DeviceInfo listed(const char* selector, const char* name, DeviceType type, unsigned units, unsigned megahertz) {
  DeviceInfo device;
  device.selector = selector;
  device.name = name;
  device.type = type;
  device.computeUnits = units;
  device.clockMegahertz = megahertz;
  return device;
}

const std::vector<DeviceInfo> machine = {listed("0:0", "Huge CPU", DeviceType::Cpu, 256, 4000),
                                         listed("1:0", "Card 10", DeviceType::Gpu, 20, 1000),
                                         listed("1:1", "Card 100", DeviceType::Gpu, 16, 2000)};

std::string selected(const std::string& selector) { return runtime::selectDevice(machine, selector, "it").selector; }

TEST(Selection, PrefersGpusThenUnitsTimesClock) {
  EXPECT_EQ(runtime::fastestDevice(machine)->selector, "1:1");
  EXPECT_EQ(runtime::fastestDevice({}), nullptr);
}

TEST(Selection, TakesTypesIndicesAndNamesInAnyCase) {
  EXPECT_EQ(selected("CPU"), "0:0");
  EXPECT_EQ(selected("gpu"), "1:1");
  EXPECT_EQ(selected("1:0"), "1:0");
  EXPECT_EQ(selected("hUGE"), "0:0");
}

TEST(Selection, AWholeNameBeatsAFasterDeviceThatContainsIt) { EXPECT_EQ(selected("card 10"), "1:0"); }

TEST(Selection, NeverFallsBack) {
  for (const char* selector : {"accelerator", "2:0", "0:1", "slide rule", "", "-1:0"})
    EXPECT_THAT(messageOf<DeviceError>([&] { selected(selector); }), AllOf(HasSubstr("Huge CPU"), HasSubstr("1:1")));
}

TEST(Selection, SaysWhatToInstallOnAnEmptyMachine) {
  EXPECT_THAT(messageOf<DeviceError>([] { runtime::selectDevice({}, "gpu", "it"); }), HasSubstr("pocl-opencl-icd"));
}

TEST(Selection, EitherIndexMayBeLeftOut) {
  EXPECT_EQ(runtime::selectByIndices(machine, "1", "0").selector, "1:0");
  EXPECT_EQ(runtime::selectByIndices(machine, "1", {}).selector, "1:1");
  EXPECT_EQ(runtime::selectByIndices(machine, {}, "0").selector, "0:0");
}

TEST(Selection, ABadIndexNamesItsVariable) {
  EXPECT_THAT(messageOf<DeviceError>([] { runtime::selectByIndices(machine, "7", {}); }),
              HasSubstr("OPENCL_PLATFORM=7"));
  EXPECT_THAT(messageOf<DeviceError>([] { runtime::selectByIndices(machine, "1", "1st"); }),
              HasSubstr("OPENCL_DEVICE must be an index"));
}

}  // namespace
}  // namespace rhizome::testing
