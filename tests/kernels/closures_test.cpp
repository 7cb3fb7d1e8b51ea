// Closures and other function objects as kernels. tests/driver has the cases in which compilers differ.
#include <array>
#include <functional>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include "tests/kernels/every_way.hpp"
#include "tests/kernels/on_both.hpp"
#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::closures {

using Closures = OnBoth;
INSTANTIATE_TEST_SUITE_P(, Closures, bothSides, nameOfSide);
using ClosureWays = EveryWay;
INSTANTIATE_TEST_SUITE_P(, ClosureWays, allWays, nameOfWay);

TEST_P(Closures, TakeNoIdOrOneForEachDimension) {
  std::vector<int> cells(24);
  device().run([&] { cells[globalId(0) + 4 * globalId(1)] = 1; }, Range(4, 6));
  device().run([&](int i) { cells[i] += i; }, 24);
  device().run([&](std::uint8_t x, auto y) { cells[x + 4 * y] -= x + 4 * static_cast<int>(y); }, Range(4, 6));
  EXPECT_EQ(cells, std::vector(24, 1));
  device().run([&](auto x, const short& y, long z) { cells[x + 2 * y + 6 * z] = 100 * static_cast<int>(z) + y; },
               Range(2, 3, 4));
  EXPECT_EQ(cells[23], 302);
}

TEST_P(Closures, RefuseARangeThatTheirParametersCannotTellApart) {
  std::vector<int> cells(129);
  const auto narrow = [&](std::int8_t i) { cells[i] = 1; };
  const auto refusalOf = [&](const auto& kernel, const Range& range) {
    return std::string(thrownBy<DeviceError>([&] { device().run(kernel, range); }).what());
  };
  EXPECT_THAT(refusalOf(narrow, 129), HasSubstr("parameter 1 of the kernel holds ids up to 127, but its range is 129"));
  EXPECT_THAT(refusalOf(narrow, Range(4, 2)), HasSubstr("takes 1 global id, but its range is 4 x 2"));
  EXPECT_THAT(refusalOf([&](auto x, auto y) { cells[x + y] = 1; }, 4),
              HasSubstr("takes 2 global ids, but its range is 4;"));
  EXPECT_THROW(device().runAsync(narrow, 129).get(), DeviceError);
  EXPECT_EQ(cells, std::vector(129, 0));
  device().run(narrow, Range(128, 1));
  EXPECT_EQ(std::reduce(cells.begin(), cells.end()), 128);
}

TEST_P(Closures, KeepTheirOwnStateIfMutable) {
  std::string seen;
  auto grow = [&seen, text = std::string("a"), owned = std::make_unique<int>(1)]() mutable {
    seen = text += std::string(20 * ++*owned, 'b');
  };
  device().run(grow);
  grow();
  EXPECT_EQ(seen, "a" + std::string(100, 'b'));
}

TEST_P(Closures, AreKeptAliveByRunAsync) {
  std::vector<int> copy(3);
  auto done = device().runAsync([&copy, source = std::vector{4, 5, 6}](std::size_t i) { copy[i] = source[i]; }, 3);
  done.get();
  EXPECT_THAT(copy, ElementsAre(4, 5, 6));
}

struct Counter {
  int count = 0;
  void operator()() { ++count; }
};

struct RHIZOME_KERNEL Both : Counter {
  void gpuMethod() { count = -1; }
};

std::array<int, 2> marks;
void mark(std::size_t i) { ++marks[i]; }

TEST_P(Closures, AreNotTheOnlyFunctionObjects) {
  Counter counter;
  device().run(counter);
  device().run(std::ref(counter));
  EXPECT_EQ(counter.count, 2);
  Both both;
  device().run(both);
  EXPECT_EQ(both.count, -1);
  marks = {};
  device().run(&mark, 2);
  EXPECT_THAT(marks, ElementsAre(1, 1));
}

TEST_P(Closures, MayBeTheElementsOfRunEach) {
  std::vector<int> values(2);
  const auto setter = [&](int value) { return [&values, value] { values[globalId()] = value; }; };
  device().runEach(std::vector{setter(7), setter(8)});
  EXPECT_THAT(values, ElementsAre(7, 8));
}

class Scaler {
 public:
  auto byPointer() {
    return [this](std::size_t i) { values_[i] = scaled(values_[i]); };
  }
  auto byCopy(std::vector<int>& out) const {
    return [&out, *this](std::size_t i) { out[i] = [&] { return scaled(values_[i]); }(); };
  }
  const std::vector<int>& values() const { return values_; }

 private:
  int scaled(int value) const { return factor_ * value; }

  std::vector<int> values_{1, 2, 3};
  int factor_ = 2;
};

TEST_P(ClosureWays, CaptureThisOrACopyOfIt) {
  Scaler scaler;
  std::vector<int> out(3);
  auto scale = scaler.byPointer();
  launch(scale, 3);
  auto copy = scaler.byCopy(out);
  launch(copy, 3);
  EXPECT_THAT(scaler.values(), ElementsAre(2, 4, 6));
  EXPECT_THAT(out, ElementsAre(4, 8, 12));
}

int offset = 10;

// g++ keeps a member for `alias`, and Clang one for `three`.
TEST_P(ClosureWays, MayHaveOtherCapturesOnTheHost) {
  std::vector<std::size_t> out(2);
  const int& alias = offset;
  const std::size_t three = 3;
  auto kernel = [&](auto i) { out[i] = i * (three + 1) + alias; };
  launch(kernel, 2);
  EXPECT_THAT(out, ElementsAre(10, 14));
  EXPECT_TRUE(RunsLikeHost(kernel, 2));
}

TEST(ClosureReports, UseTheCapturedNames) {
  std::vector<int> y(5);
  const Report report = verify(testDevice(), [&](int i) { y[i] = i == 3 && onDevice(); }, 5);
  ASSERT_EQ(report.differenceCount(), 1U);
  EXPECT_EQ(report.differences()[0].path, "y[3]");

  union {
    int number;
    int* pointer;
  } source{1};
  EXPECT_THAT(thrownBy<GraphError>([&] { testDevice().run([&] { y[0] = source.number; }); }).what(),
              HasSubstr("source"));
}

TEST(ClosureReports, NameTheKernelByItsLine) {
  const auto kernel = [] { barrier(); };
  const std::string line = std::to_string(__LINE__ - 1);
  EXPECT_THAT(thrownBy<DeviceError>([&] { testDevice().run(kernel, 4); }).what(),
              HasSubstr("lambda at closures_test.cpp:" + line));
  EXPECT_THAT(openclSource<decltype(kernel)>(), HasSubstr("lambda_at_closures_test_cpp_" + line + "("));
}

TEST(ClosureReports, AreCleanIfOnlyTheHostFollowsAReference) {
  struct {
    float result = 0;
    float next = 2;
  } pair;
  EXPECT_TRUE(RunsLikeHost([&result = pair.result, &next = pair.next] { result = onDevice() ? 2 : next; }));
}

TEST(ClosureVersions, AreThoseOfAClass) {
  const std::size_t width = 32;
  std::size_t height = 16;
  std::vector<float> x(width * height, 1);
  std::vector<float> y(x.size());
  float a = 2;
  EXPECT_THAT(testDevice().run([&](std::size_t i) { y[i] += a * x[i]; }, y.size()).version, IfOptimized(2U));
  const auto stencil = [&](std::size_t column, std::size_t row) {
    if (column == 0 || row == 0 || column + 1 >= width || row + 1 >= height) return;
    const std::size_t i = row * width + column;
    y[i] = x[i - 1] + x[i + 1] + x[i - width] + x[i + width];
  };
  EXPECT_THAT(testDevice().run(stencil, Range(width, height)).version, IfOptimized(2U));
  EXPECT_EQ(y[width + 1], 4);

  const auto copier = [](std::vector<float>& to, const std::vector<float>& from) {
    return [&](int i) { to[i] = from[i]; };
  };
  EXPECT_THAT(testDevice().run(copier(y, x), 8).version, IfOptimized(2U));
  EXPECT_EQ(testDevice().run(copier(y, y), 8).version, 0U);
}

}  // namespace rhizome::testing::closures
