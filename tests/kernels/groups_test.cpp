// Shared variables, barriers and collectives, on the device under test and on the host.
#include <array>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "tests/kernels/on_both.hpp"

namespace rhizome::testing {
namespace {

using Groups = OnBoth;
INSTANTIATE_TEST_SUITE_P(, Groups, bothSides, nameOfSide);

struct RHIZOME_KERNEL MirrorBoxes {
  std::vector<int> cells = std::vector<int>(8 * 6 * 4);

  void gpuMethod() {
    RHIZOME_SHARED int box[2][3][4];
    const std::size_t cell = globalId(0) + 8 * (globalId(1) + 6 * globalId(2));
    box[localId(2)][localId(1)][localId(0)] = static_cast<int>(cell);
    barrier();
    cells[cell] = box[1 - localId(2)][2 - localId(1)][3 - localId(0)];
  }
};

TEST_P(Groups, ShareVariablesInThreeDimensions) {
  MirrorBoxes kernel;
  device().run(kernel, Range(8, 6, 4).groupedBy(4, 3, 2));
  for (int cell = 0; cell < 8 * 6 * 4; ++cell) {
    const auto mirror = [](int place, int side) { return place / side * side + side - 1 - place % side; };
    EXPECT_EQ(kernel.cells[cell], mirror(cell % 8, 4) + 8 * (mirror(cell / 8 % 6, 3) + 6 * mirror(cell / 48, 2)));
  }
}

TEST_P(Groups, BranchByItemAfterABarrierThatSomeGroupsSkip) {
  std::vector<int> sums(4);
  std::vector<int> marks(4 * 64);
  const auto kernel = [&, busyGroups = std::size_t{3}] {
    if (groupId() >= busyGroups) return;
    RHIZOME_SHARED int ids[64];
    ids[localId() % 64] = static_cast<int>(localId());
    barrier();
    if (localId() != 0) return;
    if (groupId() == 1)
      sums.data()[1] += std::accumulate(ids, ids + 64, 0);
    else
      ++marks.data()[globalId()];
  };
  device().run(kernel, Range(4 * 64).groupedBy(64));
  EXPECT_THAT(sums, ElementsAre(0, 64 * 63 / 2, 0, 0));
  EXPECT_EQ(std::accumulate(marks.begin(), marks.end(), 0), 2);
}

TEST_P(Groups, BranchByItemBesideABarrierThatOtherGroupsTake) {
  std::vector<int> marks(2 * 64);
  const auto kernel = [&] {
    RHIZOME_SHARED int ids[64];
    int* const mine = marks.data() + globalId();
    ids[localId() % 64] = static_cast<int>(localId());
    barrier();
    if (groupId() == 0) {
      const int other = ids[63 - localId() % 64];
      barrier();
      *mine = other;
    } else if (localId() < 3) {
      *mine = 1;
    }
  };
  device().run(kernel, Range(2 * 64).groupedBy(64));
  EXPECT_EQ(marks[1], 62);
  EXPECT_EQ(std::accumulate(marks.begin() + 64, marks.end(), 0), 3);
}

/// x -> scale * x + shift. Composing these is associative but not commutative.
struct Affine {
  unsigned scale = 1;
  unsigned shift = 0;

  Affine operator*(const Affine& next) const { return {scale * next.scale, shift * next.scale + next.shift}; }
  bool operator==(const Affine&) const = default;
};

struct RHIZOME_KERNEL Compose {
  std::vector<Affine> steps, wholes, prefixes;

  void gpuMethod() {
    wholes[globalId()] = groupReduce(steps[globalId()], std::multiplies());
    prefixes[globalId()] = groupScan(steps[globalId()], std::multiplies());
  }
};

void checkCollectives(const Device& device, std::size_t width) {
  Compose kernel{{}, std::vector<Affine>(2 * width), std::vector<Affine>(2 * width)};
  for (unsigned item = 0; item < 2 * width; ++item) kernel.steps.push_back({2 * item + 3, item * item});
  device.run(kernel, Range(2 * width).groupedBy(width));
  for (const std::size_t first : {std::size_t{0}, width}) {
    std::vector<Affine> expected(width);
    std::partial_sum(&kernel.steps[first], &kernel.steps[first] + width, expected.begin(), std::multiplies());
    EXPECT_THAT(std::span(kernel.prefixes).subspan(first, width), ::testing::ElementsAreArray(expected)) << width;
    EXPECT_THAT(std::span(kernel.wholes).subspan(first, width), ::testing::Each(expected.back())) << width;
  }
}

TEST_P(Groups, ReduceAndScanInOrder) {
  for (const std::size_t width : {1, 7, 256}) checkCollectives(device(), width);
}

/// So large that a group of 40 passes it in three batches.
using Histogram = std::array<int, 64>;

struct RHIZOME_KERNEL CountIds {
  std::vector<Histogram> wholes = std::vector<Histogram>(40), prefixes = wholes;

  void gpuMethod() {
    const auto add = [](Histogram sum, const Histogram& other) {
      for (std::size_t bin = 0; bin < sum.size(); ++bin) sum[bin] += other[bin];
      return sum;
    };
    Histogram mine{};
    mine[globalId()] = 1;
    wholes[globalId()] = groupReduce(mine, add);
    prefixes[globalId()] = groupScan(mine, add);
  }
};

TEST_P(Groups, PassLargeValuesInBatches) {
  CountIds kernel;
  device().run(kernel, Range(40).groupedBy(40));
  Histogram expected{};
  for (std::size_t item = 0; item < 40; ++item) {
    expected[item] = 1;
    EXPECT_EQ(kernel.prefixes[item], expected);
  }
  EXPECT_THAT(kernel.wholes, ::testing::Each(expected));
}

struct RHIZOME_KERNEL SumReciprocals {
  std::vector<float> sums = std::vector<float>(200);

  void gpuMethod() {
    const float term = 1.0F / static_cast<float>(globalId() + 1);
    sums[globalId()] = groupReduce(term, std::plus()) + groupScan(term, std::plus());
  }
};

TEST(Collectives, RoundAsOnTheHost) { EXPECT_TRUE(RunsLikeHost(SumReciprocals(), Range(200).groupedBy(100))); }

/// Recursion keeps the address in memory, and has a barrier at each depth.
int foldInto(int* partial, std::size_t count) {
  barrier();
  if (count == 1) return partial[0];
  if (localId() < count / 2) partial[localId()] += partial[localId() + count / 2];
  const int sum = foldInto(partial, count / 2);
  barrier();
  return sum;
}

struct RHIZOME_KERNEL FoldRecursively {
  std::vector<int> sums = std::vector<int>(64);
  std::vector<int*> places = std::vector<int*>(64);

  void gpuMethod() {
    RHIZOME_SHARED int partial[16];
    partial[localId()] = static_cast<int>(globalId());
    places[globalId()] = partial;
    barrier();
    sums[globalId()] = foldInto(places[globalId() ^ 1], groupSize());
    places[globalId() ^ 1] = nullptr;
  }
};

TEST_P(Groups, ShareAVariableWhoseAddressEscapes) {
  FoldRecursively kernel;
  device().run(kernel, Range(64).groupedBy(16));
  for (int item = 0; item < 64; ++item) EXPECT_EQ(kernel.sums[item], 120 + 256 * (item / 16));
}

struct RHIZOME_KERNEL GiveUp {
  std::size_t quitter = 0;
  int round = 0;
  bool throws = true;
  std::vector<int> sums = std::vector<int>(32);

  void gpuMethod() {
    for (int now = 0; now < 3; ++now) {
      if (globalId() == quitter && now == round) {
        if (throws) throw std::range_error("gave up");
        return;
      }
      sums[globalId()] += groupReduce(1, std::plus());
    }
  }
};

TEST_P(Groups, EndTogetherWhenOneItemThrows) {
  const Range range = Range(32).groupedBy(8);
  for (const std::size_t quitter : {8, 13})
    for (const int round : {0, 2})
      EXPECT_THROW(device().run(GiveUp{.quitter = quitter, .round = round}, range), std::range_error);
  GiveUp nobody{.quitter = 99};
  device().run(nobody, range);
  EXPECT_THAT(nobody.sums, ::testing::Each(24));
}

TEST_P(Groups, ReportABarrierThatSomeItemsMiss) {
  for (const std::size_t quitter : {8, 13}) {
    for (const int round : {0, 2}) {
      const auto fault = thrownBy<KernelFault>(
          [&] { device().run(GiveUp{.quitter = quitter, .round = round, .throws = false}, Range(32).groupedBy(8)); });
      EXPECT_THAT(fault.what(), HasSubstr("only part of a work-group reached a barrier"));
      EXPECT_THAT(fault.file(), HasSubstr("groups_test.cpp"));
      EXPECT_EQ(fault.workItem() / 8, 1U);
    }
  }
}

struct RHIZOME_KERNEL WaitInHandler {
  std::vector<std::size_t> caught = std::vector<std::size_t>(8);

  void gpuMethod() {
    try {
      try {
        throw globalId();
      } catch (...) {
        barrier();
        throw;
      }
    } catch (std::size_t id) {
      caught[globalId()] = id;
    }
  }
};

TEST_P(Groups, KeepEachItemsExceptionAcrossABarrier) {
  WaitInHandler kernel;
  device().run(kernel, Range(8).groupedBy(4));
  EXPECT_THAT(kernel.caught, ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST_P(Groups, NeedASizeThatFits) {
  EXPECT_THAT(thrownBy<DeviceError>([&] { device().run(SumReciprocals(), 200); }).what(), HasSubstr("add groupedBy"));
  EXPECT_THAT(thrownBy<DeviceError>([&] { device().run(SumReciprocals(), Range(1 << 14).groupedBy(1 << 14)); }).what(),
              AllOf(HasSubstr("16384 items"), HasSubstr("at most")));
}

struct RHIZOME_KERNEL Hoard {
  int last = 0;

  void gpuMethod() {
    if (!onDevice()) return;
    RHIZOME_SHARED char hoard[3 << 20];
    hoard[localId()] = 1;
    barrier();
    last = hoard[last] == 1;
  }
};

TEST(SharedMemory, PastTheDevicesIsRefusedWithBothSizes) {
  const auto error = thrownBy<DeviceError>([] { testDevice().run(Hoard(), Range(1).groupedBy(1)); });
  EXPECT_THAT(error.what(), AllOf(HasSubstr("31457"), HasSubstr(std::to_string(testDevice().info().sharedMemory))));
}

/// What the items of a group find in a shared variable, after one has launched the same kernel on the host.
std::vector<int> seenAfterNesting(int depth) {
  std::vector<int> seen(2);
  const auto nest = [&](std::size_t i) {
    RHIZOME_SHARED int kept[2];
    kept[i] = depth;
    barrier();
    if (!onDevice() && depth > 0 && i == 0) seenAfterNesting(0);
    barrier();
    seen[i] = kept[i];
  };
  Device::host().run(nest, Range(2).groupedBy(2));
  return seen;
}

TEST(SharedMemory, OutlivesANestedLaunchOnTheHost) { EXPECT_THAT(seenAfterNesting(7), ElementsAre(7, 7)); }

TEST(Barrier, OutsideALaunchIsAGroupOfOne) { EXPECT_EQ(groupReduce(5, std::plus()), 5); }

}  // namespace
}  // namespace rhizome::testing
