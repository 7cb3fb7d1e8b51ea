// What a launch makes of a kernel's formulas, and the version that it then chooses.
#include "runtime/launch/proof.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "rhizome/errors.hpp"
#include "runtime/launch/version.hpp"

namespace rhizome::runtime::proofs {

using Kind = format::Bound::Kind;

class Proofs : public ::testing::Test {
 protected:
  std::uint32_t add(const format::Bound& bound) {
    proof.bounds.push_back(bound);
    return proof.bounds.size() - 1;
  }
  std::uint32_t leaf(Kind kind, std::uint64_t value, std::uint8_t bits = 64) { return add({kind, bits, false, value}); }
  std::uint32_t join(Kind kind, std::uint32_t left, std::uint32_t right) {
    return add({kind, proof.bounds[left].bits, false, 0, {left, right}});
  }

  /// The least size for which `index < size` is proved; nothing if it is not small.
  std::optional<std::uint64_t> leastSizeFor(Kind index, std::uint64_t dimension, const Range& range) {
    proof = {};
    const std::uint32_t values = leaf(index, dimension);
    proof.failures = {join(Kind::AtLeast, values, leaf(Kind::Input, 0))};
    for (std::uint64_t size = 0; size < 1000; ++size)
      if (cannotFail(proof, std::array{size}, range)) return size;
    return std::nullopt;
  }

  format::Proof proof;
};

TEST_F(Proofs, TakeIdsAndSizesFromTheRange) {
  const Range loose(12, 20);
  const Range grouped = loose.groupedBy(4, 10);
  EXPECT_EQ(leastSizeFor(Kind::GlobalId, 0, loose), 12U);
  EXPECT_EQ(leastSizeFor(Kind::GlobalId, 2, loose), 1U);
  EXPECT_EQ(leastSizeFor(Kind::GlobalSize, 1, loose), 21U);
  EXPECT_EQ(leastSizeFor(Kind::LocalId, 1, grouped), 10U);
  EXPECT_EQ(leastSizeFor(Kind::GroupId, 0, grouped), 3U);
  EXPECT_EQ(leastSizeFor(Kind::GroupSize, 0, grouped), 5U);
  EXPECT_EQ(leastSizeFor(Kind::GroupCount, 1, grouped), 3U);
}

TEST_F(Proofs, AllowForAnyGroupThatTheDeviceMayChoose) {
  EXPECT_EQ(leastSizeFor(Kind::LocalId, 0, 12), 12U);
  EXPECT_EQ(leastSizeFor(Kind::GroupId, 0, 12), 12U);
  EXPECT_EQ(leastSizeFor(Kind::GroupSize, 0, 12), std::nullopt);
  EXPECT_EQ(leastSizeFor(Kind::GroupCount, 0, 12), std::nullopt);
  EXPECT_EQ(leastSizeFor(Kind::Any, 0, 12), std::nullopt);
}

TEST_F(Proofs, ExtendEveryIntervalOfEightBitsToAllItsMembers) {
  for (const bool isSigned : {false, true}) {
    proof = {};
    const std::uint32_t id = add({Kind::Convert, 8, false, 0, {leaf(Kind::GlobalId, 0)}});
    const std::uint32_t extended =
        add({Kind::Convert, 64, isSigned, 0, {join(Kind::Add, id, leaf(Kind::Input, 0, 8))}});
    proof.failures = {join(Kind::Equal, extended, leaf(Kind::Input, 1))};
    const auto extend = [&](std::uint64_t number) -> std::uint64_t {
      return isSigned ? static_cast<std::int8_t>(number) : static_cast<std::uint8_t>(number);
    };
    for (std::uint64_t low = 0; low < 256; ++low) {
      for (std::uint64_t count = 1; count <= 256; ++count) {
        // The result is an interval, so it holds all members if it holds the least and the greatest.
        const std::uint64_t seam = isSigned ? 128 : 0;
        const bool crossesSeam = (low - seam) % 256 + count > 256;
        for (const std::uint64_t member : {crossesSeam ? seam : low, crossesSeam ? seam - 1 : low + count - 1})
          ASSERT_FALSE(cannotFail(proof, std::array{low, extend(member)}, count)) << low << " + " << count;
        ASSERT_EQ(cannotFail(proof, std::array{low, extend(low + count)}, count), !crossesSeam && count < 256);
      }
    }
  }
}

TEST_F(Proofs, NeedEveryFailureToBeEmpty) {
  const std::uint32_t id = leaf(Kind::GlobalId, 0);
  proof.failures = {join(Kind::AtLeast, id, leaf(Kind::Input, 0)), join(Kind::AtLeast, id, leaf(Kind::Input, 1))};
  EXPECT_TRUE(cannotFail(proof, std::array<std::uint64_t, 2>{8, 9}, 8));
  EXPECT_FALSE(cannotFail(proof, std::array<std::uint64_t, 2>{8, 7}, 8));
  EXPECT_FALSE(cannotFail(proof, std::array<std::uint64_t, 2>{7, 8}, 8));
}

class VersionChoice : public Proofs {
 protected:
  VersionChoice() {
    proof.failures = {join(Kind::AtLeast, leaf(Kind::GlobalId, 0), leaf(Kind::Input, 0))};
    program.proof = proof;
    for (const format::Premise premise :
         {format::Premise::None, format::Premise::NoOverlap, format::Premise::NoFailure})
      program.versions.emplace_back().premise = premise;
  }
  ~VersionChoice() override { unsetenv("RHIZOME_MAX_VERSION"); }

  std::ptrdiff_t choose(const char* cap, bool hasNoOverlap, std::uint64_t size, const Range& range = 8) const {
    setenv("RHIZOME_MAX_VERSION", cap, 1);
    AccessSummary accesses;
    accesses.hasNoOverlap = hasNoOverlap;
    accesses.inputs = {size};
    return &chooseVersion(program, accesses, range, /*isGuarded=*/false) - program.versions.data();
  }

  format::Program program;
};

TEST_F(VersionChoice, IsTheFastestWhosePremiseHolds) {
  EXPECT_EQ(choose("", true, 8), 2);
  EXPECT_EQ(choose("", true, 7), 1);
  EXPECT_EQ(choose("", false, 8), 0);
  EXPECT_EQ(choose("", true, UINT64_MAX, format::mostNarrowIds + 1), 0);
}

TEST_F(VersionChoice, IsLoweredByTheEnvironmentButNeverRaised) {
  EXPECT_EQ(choose("0", true, 8), 0);
  EXPECT_EQ(choose("1", true, 8), 1);
  EXPECT_EQ(choose("2", true, 7), 1);
  EXPECT_EQ(choose("1", false, 8), 0);
  EXPECT_THROW(choose("fastest", true, 8), DeviceError);
  program.versions.resize(1);
  EXPECT_EQ(choose("2", true, 8), 0);
}

}  // namespace rhizome::runtime::proofs
