// What is decided before a launch: its range, groups and waves, and whether the device can run it at all.
#include <gmock/gmock.h>

#include "rhizome/errors.hpp"
#include "runtime/backends/opencl/capabilities.hpp"
#include "runtime/launch/geometry.hpp"
#include "runtime/support/extents.hpp"
#include "tests/support/thrown.hpp"

namespace rhizome::testing {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::HasSubstr;
using ::testing::Not;

class LaunchPlan : public ::testing::Test {
 protected:
  LaunchPlan() {
    device.name = "Toy";
    device.type = DeviceType::Gpu;
    device.version = "OpenCL 3.0";
    device.computeUnits = 4;
    device.maxGroupSize = 1024;
    device.maxGroupExtent = {1024, 1024, 64};
    program.name = "Job";
  }

  Extent groupFor(const Range& range) const {
    return runtime::chooseGroup(range, program, code, device, device.maxGroupSize);
  }
  std::string options(const runtime::opencl::Arithmetic& arithmetic = {}) const {
    return runtime::opencl::buildOptions(program, code, device, arithmetic);
  }

  DeviceInfo device;
  format::Program program;
  format::Code code;
};

TEST(Ranges, RefuseShapesThatMakeNoSense) {
  EXPECT_THAT(messageOf<DeviceError>([] { return Range(-3); }), HasSubstr("negative"));
  EXPECT_THAT(messageOf<DeviceError>([] { return Range(1UL << 40, 1UL << 40); }), HasSubstr("too many"));
  EXPECT_THAT(messageOf<DeviceError>([] { return Range(8).groupedBy(0); }), HasSubstr("no items"));
  EXPECT_THAT(messageOf<DeviceError>([] { return Range(8, 9).groupedBy(4, 2); }),
              HasSubstr("9 is not a multiple of 2"));
}

TEST_F(LaunchPlan, KeepsTheGroupAskedFor) { EXPECT_EQ(groupFor(Range(30, 14).groupedBy(3, 7)), (Extent{3, 7, 1})); }

TEST_F(LaunchPlan, AGroupPastTheLimitNamesBothFigures) {
  EXPECT_THAT(messageOf<DeviceError>([&] { groupFor(Range(2048).groupedBy(2048)); }),
              AllOf(HasSubstr("2048"), HasSubstr("1024")));
  EXPECT_THAT(messageOf<DeviceError>([&] { groupFor(Range(1, 1, 128).groupedBy(1, 1, 128)); }),
              AllOf(HasSubstr("128"), HasSubstr("64")));
}

TEST_F(LaunchPlan, RoundsUpOnlyWhereTheKernelGuardsAgainstSurplusItems) {
  code.dimensions = 1;
  EXPECT_EQ(groupFor(Range(10'007, 101)), (Extent{256, 1, 1}));
  code.dimensions = 2;
  EXPECT_EQ(groupFor(Range(10'007, 101)), (Extent{32, 8, 1}));
}

TEST(Lanes, DivideAGroupAndAreOneOnACpu) {
  DeviceInfo device;
  device.type = DeviceType::Gpu;
  EXPECT_EQ(runtime::lanesOf(device, 256), 4U);
  EXPECT_EQ(runtime::lanesOf(device, 6), 2U);
  EXPECT_EQ(runtime::lanesOf(device, 33), 1U);
  device.type = DeviceType::Cpu;
  EXPECT_EQ(runtime::lanesOf(device, 256), 1U);
}

TEST_F(LaunchPlan, ACpuGetsGroupsThatFitItsThreadsStacksAndOccupyEveryCore) {
  device.type = DeviceType::Cpu;
  EXPECT_EQ(runtime::volume(groupFor(1 << 30)), 256U);
  EXPECT_EQ(runtime::volume(groupFor(8)), 1U);
}

TEST_F(LaunchPlan, WavesCoverEachGroupOnce) {
  const Extent groups = {7, 5, 3};
  for (const std::size_t limit : {1, 4, 7, 20, 36, 1000}) {
    const runtime::Waves waves(groups, limit);
    EXPECT_LE(waves.groupsInLargest(), limit);
    std::vector<int> visits(runtime::volume(groups));
    for (std::size_t index = 0; index < waves.count(); ++index) {
      const auto [first, shape] = waves[index];
      for (std::size_t group = 0; group < runtime::volume(shape); ++group) {
        const Extent at = runtime::positionAt(group, shape);
        ++visits.at(runtime::linearIndex({first[0] + at[0], first[1] + at[1], first[2] + at[2]}, groups));
      }
    }
    EXPECT_THAT(visits, Each(1));
  }
}

TEST_F(LaunchPlan, NamesAMissingCapability) {
  code.needs.doubles = true;
  code.lines.doubles = "toy.cpp:7:3";
  EXPECT_THAT(messageOf<DeviceError>([&] { options(); }),
              AllOf(HasSubstr("toy.cpp:7:3: "), HasSubstr("cl_khr_fp64"), HasSubstr("Toy")));
}

TEST_F(LaunchPlan, RefusesOrderedAtomicsWithoutADeviceWideFence) {
  code.needs.deviceFence = true;
  EXPECT_THAT(options(), HasSubstr("CL1.2"));
  code.lines.ordering = "toy.cpp:7:3";
  EXPECT_THAT(messageOf<DeviceError>([&] { options(); }), AllOf(HasSubstr("memory_order_seq_cst"), HasSubstr("Toy")));
  EXPECT_THAT(options({.deviceFence = true}), HasSubstr("CL3.0"));
}

TEST_F(LaunchPlan, AsksForExactDivisionUnlessItCannotOrNeedNot) {
  EXPECT_THAT(options(), HasSubstr("correctly-rounded"));
  EXPECT_THAT(options({.exactDivision = false}), Not(HasSubstr("correctly-rounded")));
  program.fastMath = true;
  EXPECT_THAT(options(), AllOf(HasSubstr("fast-relaxed"), Not(HasSubstr("correctly-rounded"))));
}

TEST_F(LaunchPlan, WarnsOfInexactFloatsOnlyIfTheKernelHasAny) {
  EXPECT_EQ(runtime::opencl::inexactness(program, code, {.floatDenormals = false}), "");
  code.needs.floats = true;
  EXPECT_THAT(runtime::opencl::inexactness(program, code, {.floatDenormals = false}), HasSubstr("denormals"));
  EXPECT_EQ(runtime::opencl::inexactness(program, code, {.exactDivision = false}), "");
  code.needs.floatDivision = true;
  EXPECT_THAT(runtime::opencl::inexactness(program, code, {.exactDivision = false}), HasSubstr("division"));
}

}  // namespace
}  // namespace rhizome::testing
