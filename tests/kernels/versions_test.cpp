// The faster versions of a kernel: what their code looks like, and that a launch takes one only when it is right.
#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::versions {

enum Version : std::uint8_t { General, Apart, Proven };

/// The kernel function of the last version.
template <class Kernel>
std::string fastest() {
  const std::string_view source = openclVersions<Kernel>().back();
  return std::string(source.substr(source.rfind("kernel void")));
}

std::string firstLoopOf(const std::string& source) {
  const std::size_t start = source.find("do {");
  return start == std::string::npos ? "" : source.substr(start, source.find("} while", start) - start);
}

struct RHIZOME_KERNEL Accumulate {
  std::span<const int> terms;
  std::span<int> sums;
  int count = 0;
  void gpuMethod() {
    for (int k = 0; k < count; ++k) sums[globalId()] += terms[k];
  }
};

TEST(Versions, TakeFieldsByValueAndKeepASumInARegister) {
  const std::string source = fastest<Accumulate>();
  EXPECT_THAT(source, IfOptimized(AllOf(HasSubstr("int count"), HasSubstr("restrict readOnly"), Not(HasSubstr("self")),
                                        Not(HasSubstr("recordFault")))));
  EXPECT_THAT(firstLoopOf(source), IfOptimized(AllOf(HasSubstr("in(Int, terms)"), Not(HasSubstr("at(")))));
}

TEST(Versions, AreGeneralForSpansThatOverlap) {
  std::vector<int> values{1, 2, 3}, apart{0};
  EXPECT_THAT(testDevice().run(Accumulate{values, apart, 3}).version, IfOptimized(Proven));
  EXPECT_THAT(apart, ElementsAre(6));
  EXPECT_EQ(testDevice().run(Accumulate{values, std::span(values).last(1), 3}).version, General);
  EXPECT_THAT(values, ElementsAre(1, 2, 12));
}

TEST(Versions, AreGeneralIfASpanCoversTheKernelsOwnField) {
  const std::vector<int> terms{-3, 1, 1, 1};
  Accumulate kernel{terms, {}, 4};
  kernel.sums = {&kernel.count, 1};
  EXPECT_EQ(testDevice().run(kernel).version, General);
  EXPECT_EQ(kernel.count, 1);
}

TEST(Versions, KeepTheCheckOfAnIndexThatOverruns) {
  std::vector<int> terms{1, 2, 3}, sums{0};
  EXPECT_THAT(thrownBy<KernelFault>([&] { testDevice().run(Accumulate{terms, sums, 4}); }).what(),
              HasSubstr("index 3 is out of range for size 3"));
  EXPECT_EQ(thrownBy<KernelFault>([&] { testDevice().run(Accumulate{terms, sums, 3}, 2); }).workItem(), 1U);
  EXPECT_THAT(testDevice().run(Accumulate{{}, {}, 0}, 5).version, IfOptimized(Proven));
}

struct RHIZOME_KERNEL Blur {
  std::vector<std::uint8_t> image, blurred;
  int width = 0, margin = 1, stride = 1;
  void gpuMethod() {
    const int x = static_cast<int>(globalId());
    if (x < margin || x + margin >= width) return;
    for (int dx = -1; dx <= 1; dx += stride) blurred[x] += image[x + dx];
    for (int block = 0; block < width; block += 4) blurred[x] ^= image[block + x % 4];
  }
};

TEST(Versions, ProveChecksOnBytesFromGuardsAndSteps) {
  EXPECT_THAT(fastest<Blur>(), IfOptimized(Not(HasSubstr("recordFault"))));
  Blur kernel{{1, 2, 3, 4, 5, 6, 7, 8}, std::vector<std::uint8_t>(8), 8};
  EXPECT_THAT(testDevice().run(kernel, 100).version, IfOptimized(Proven));
  EXPECT_TRUE(RunsLikeHost(kernel, 100));
  for (const auto& [width, margin, stride] : {std::array{8, 0, 1}, {9, 1, 1}, {8, 1, -1}}) {
    Blur wrong{kernel.image, kernel.blurred, width, margin, stride};
    EXPECT_THROW(testDevice().run(wrong, 100), KernelFault) << width << margin << stride;
  }
}

struct RHIZOME_KERNEL Gather {
  std::vector<int> starts{0, 2, 5}, places{0, 1, 2, 1, 0}, values{10, 20, 30}, sums{0, 0};
  void gpuMethod() {
    int sum = 0;
    for (int k = starts[globalId()]; k < starts[globalId() + 1]; ++k) sum += values[places[k]];
    sums[globalId()] = sum;
  }
};

TEST(Versions, LiftChecksThatDependOnDataOutOfALoop) {
  EXPECT_THAT(firstLoopOf(fastest<Gather>()), IfOptimized(AllOf(HasSubstr("hasFailed"), Not(HasSubstr("return")))));
  Gather kernel;
  EXPECT_THAT(testDevice().run(kernel, 2).version, IfOptimized(Proven));
  EXPECT_THAT(kernel.sums, ElementsAre(30, 60));

  kernel.places[3] = 1'000'000'000;
  EXPECT_THAT(thrownBy<KernelFault>([&] { testDevice().run(kernel, 2); }).what(),
              HasSubstr("index 1000000000 is out of range for size 3"));
  kernel = {.starts = {0, 2, 6}};
  EXPECT_THAT(thrownBy<KernelFault>([&] { testDevice().run(kernel, 2); }).what(),
              HasSubstr("index 5 is out of range for size 5"));
}

struct RHIZOME_KERNEL Brighten {
  std::vector<std::vector<std::uint8_t>> rows;
  std::vector<float> weights;
  void gpuMethod() {
    float total = 0;
    for (const float weight : weights) total += weight;
    // NOLINTNEXTLINE(modernize-loop-convert): the index is what is checked.
    for (std::size_t k = 0; k < rows[globalId()].size(); ++k) rows[globalId()][k] += static_cast<std::uint8_t>(total);
  }
};

TEST(Versions, KnowThatBytesLeaveTheirVectorAloneAndCountARangeFor) {
  EXPECT_THAT(fastest<Brighten>(), IfOptimized(AllOf(Not(HasSubstr("recordFault")), HasSubstr("tripsLeft"))));
  Brighten kernel{std::vector(3000, std::vector<std::uint8_t>{1, 2}), {1, 2}};
  kernel.rows[7].clear();
  EXPECT_THAT(testDevice().run(kernel, kernel.rows.size()).version, IfOptimized(Proven));
  EXPECT_THAT(kernel.rows.back(), ElementsAre(4, 5));
  EXPECT_TRUE(RunsLikeHost(kernel, kernel.rows.size()));
}

struct RHIZOME_KERNEL Redirect {
  int* target;
  int* other;
  std::vector<int*> choices;
  std::size_t which = 0;
  void gpuMethod() {
    choices[which] = other;
    *choices[0] = *target + 1;
  }
};

TEST(Versions, AreGeneralIfTheKernelChangesAPointerThatItFollows) {
  const auto first = std::make_unique<int>(1), second = std::make_unique<int>(0), third = std::make_unique<int>(0);
  EXPECT_EQ(testDevice().run(Redirect{first.get(), second.get(), {third.get()}}).version, General);
  EXPECT_EQ(*second, 2);
}

struct RHIZOME_KERNEL Histogram {
  std::vector<int> values;
  std::array<std::atomic<int>, 8> bins{};
  int rounds = 3;
  void gpuMethod() {
    RHIZOME_SHARED std::atomic<int> counts[8];
    for (int round = 0; round < rounds; ++round) {
      if (localId() < 8) counts[localId()] = 0;
      barrier();
      ++counts[values[round * globalSize() + globalId()]];
      barrier();
      if (localId() < 8) bins[localId() + values[globalId()] / 16] += counts[localId()];
    }
  }
};

TEST(Versions, LeaveUniformBarriersInPlaceAndStillFailTogether) {
  EXPECT_THAT(fastest<Histogram>(), AllOf(HasSubstr("exitFlags"), Not(HasSubstr("resumeAt"))));
  Histogram kernel{std::vector(3 * 64, 5)};
  const Range range = Range(64).groupedBy(16);
  EXPECT_THAT(testDevice().run(kernel, range).version, IfOptimized(Proven));
  EXPECT_EQ(kernel.bins[5], 3 * 64);
  for (const std::size_t place : {0, 64 + 21, 3 * 64 - 1}) {
    kernel.values[place] = 8;
    EXPECT_EQ(thrownBy<KernelFault>([&] { testDevice().run(kernel, range); }).workItem(), place % 64);
    kernel.values[place] = 5;
  }
}

}  // namespace rhizome::testing::versions
