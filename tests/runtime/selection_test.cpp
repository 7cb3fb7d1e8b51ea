// Choosing among devices, on an imagined machine that has several.
#include "runtime/core/selection.hpp"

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

std::string selected(const std::string& selector) { return core::selectDevice(machine, selector, "it").selector; }

TEST(Selection, PrefersGpusThenUnitsTimesClock) {
  EXPECT_EQ(core::fastestDevice(machine)->selector, "1:1");
  EXPECT_EQ(core::fastestDevice({}), nullptr);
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
  EXPECT_THAT(messageOf<DeviceError>([] { core::selectDevice({}, "gpu", "it"); }), HasSubstr("pocl-opencl-icd"));
}

TEST(Selection, EitherIndexMayBeLeftOut) {
  EXPECT_EQ(core::selectByIndices(machine, "1", "0").selector, "1:0");
  EXPECT_EQ(core::selectByIndices(machine, "1", {}).selector, "1:1");
  EXPECT_EQ(core::selectByIndices(machine, {}, "0").selector, "0:0");
}

TEST(Selection, ABadIndexNamesItsVariable) {
  EXPECT_THAT(messageOf<DeviceError>([] { core::selectByIndices(machine, "7", {}); }), HasSubstr("OPENCL_PLATFORM=7"));
  EXPECT_THAT(messageOf<DeviceError>([] { core::selectByIndices(machine, "1", "1st"); }),
              HasSubstr("OPENCL_DEVICE must be an index"));
}

}  // namespace
}  // namespace rhizome::testing
