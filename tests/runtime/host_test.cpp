// Launches on the host, which need neither OpenCL nor the translator, and the vector types.
#include <gmock/gmock.h>

#include <list>
#include <memory>
#include <rhizome/rhizome.hpp>

#include "tests/support/thrown.hpp"

namespace rhizome::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

/// A kernel made of a lambda.
template <class Body>
struct HostCall {
  Body body;
  void gpuMethod() { body(); }
};

template <class Body>
void runOnHost(const Range& range, Body body) {
  Device::host().run(HostCall<Body>{body}, range);
}

struct RemembersId {
  std::size_t id = 99;
  void gpuMethod() { id = globalId(); }
};

TEST(Host, RunsEachItemOnceInItsGroup) {
  std::vector<int> visits(12 * 5 * 4);
  runOnHost(Range(12, 5, 4).groupedBy(3, 5, 2), [&] {
    const bool placed = groupCount(0) == 4 && groupSize(1) == 5 && groupId(2) * 2 + localId(2) == globalId(2);
    visits.at((globalId(2) * 5 + globalId(1)) * 12 + globalId(0)) += placed ? 1 : 100;
  });
  EXPECT_THAT(visits, Each(1));
}

TEST(Host, CodeOutsideALaunchIsItemZeroOfOne) {
  runOnHost(100, [] {});
  EXPECT_EQ(globalId(), 0U);
  EXPECT_EQ(globalSize(), 1U);
  EXPECT_FALSE(onDevice());
}

TEST(Host, ALaunchInsideAnItemLeavesItsIdAlone) {
  std::vector<int> visits(50);
  runOnHost(visits.size(), [&] {
    runOnHost(7, [] {});
    ++visits.at(globalId());
  });
  EXPECT_THAT(visits, Each(1));
}

TEST(Host, AnExceptionKeepsItsType) {
  EXPECT_EQ(thrownBy<int>([] { runOnHost(64, [] { return globalId() == 40 ? throw 7 : 0; }); }), 7);
}

TEST(Host, RunEachTakesObjectsAndPointers) {
  std::list<RemembersId> objects(3);
  Device::host().runEach(objects);
  EXPECT_EQ(objects.back().id, 2U);

  std::vector<std::shared_ptr<RemembersId>> pointers = {std::make_shared<RemembersId>(), nullptr};
  EXPECT_THAT(messageOf<GraphError>([&] { Device::host().runEach(pointers); }), HasSubstr("kernels[1]"));
  EXPECT_EQ(pointers[0]->id, 99U);
}

TEST(Host, CannotPassForADevice) {
  EXPECT_THAT(messageOf<DeviceError>([] { verify(Device::host(), RemembersId{}); }), HasSubstr("OpenCL device"));
}

TEST(Host, AnUntranslatedKernelSaysHowToTranslateIt) {
  EXPECT_THAT(messageOf<Error>([] { Device::best().run(RemembersId{}); }), HasSubstr("rhizome_add_kernels"));
}

TEST(VectorTypes, HaveOpenclsLayout) {
  EXPECT_EQ(sizeof(float3), 16U);
  EXPECT_EQ(alignof(double4), 32U);
  EXPECT_EQ(sizeof(int16), 64U);
}

TEST(VectorTypes, ComputeLaneByLane) {
  float4 value = 2 * float4{1, 2, 3, 4} - 1;
  value /= float4{1, 3, 5, 14};
  EXPECT_EQ(-value, (float4{-1, -1, -1, -0.5F}));
  EXPECT_EQ(value[3], value.w);
  EXPECT_EQ(dot(int8{1, 2, 3, 4, 5, 6, 7, 8}, int8{} + 1), 36);
}

TEST(VectorTypes, DoGeometry) {
  EXPECT_EQ(cross(double3{1, 0, 0}, double3{0, 1, 0}), (double3{0, 0, 1}));
  EXPECT_EQ(distance(float2{1, 1}, float2{4, 5}), 5);
  EXPECT_EQ(normalize(float2{0, -8}), (float2{0, -1}));
  EXPECT_EQ(normalize(float2{}), float2{});
}

}  // namespace
}  // namespace rhizome::testing
