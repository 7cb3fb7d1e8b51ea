// What an algorithm throws, and that it then changes nothing.
#include <algorithm>
#include <deque>
#include <numeric>

#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

TEST_P(Algorithms, RefuseAShortOutput) {
  const std::vector<int> in(1000, 1);
  std::vector<int> out(999), none;
  std::deque<int> blocks(500);
  const auto fault = thrownBy<KernelFault>([&] { rhizome::copy(on(), in, out.begin()); });
  EXPECT_THAT(fault.what(), HasSubstr("the output range is too short: it needs 1000 elements, and has room for 999"));
  const auto isPositive = [](int number) { return number > 0; };
  EXPECT_THROW(rhizome::copy_if(on(), in, out.begin(), isPositive), KernelFault);
  EXPECT_THROW(rhizome::copy_if(on(), in, none.begin(), isPositive), KernelFault);
  EXPECT_THROW(rhizome::copy(on(), in, out.rbegin()), KernelFault);
  EXPECT_THROW(rhizome::copy(on(), in, blocks.begin()), KernelFault);
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::equal(on(), in, out.begin()); }), HasSubstr("second input"));
  finish();
  EXPECT_THAT(out, ::testing::Each(0));
}

TEST(AlgorithmErrors, NameTheLineOfTheCall) {
  std::vector<int> values(8);
  const unsigned line = __LINE__ + 1;
  const auto fault = thrownBy<KernelFault>([&] { rhizome::copy(testDevice(), values, values.end()); });
  EXPECT_EQ(fault.file(), __FILE__);
  EXPECT_EQ(fault.line(), line);
}

TEST(AlgorithmErrors, RefuseRangesThatWouldRace) {
  const Device device = testDevice();
  std::vector<int> values(8);
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::copy(device, values.begin() + 1, values.end(), values.begin()); }),
              HasSubstr("overlaps"));
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::copy(device, values, values.rbegin()); }), HasSubstr("overlaps"));
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::adjacent_difference(device, values, values.begin()); }),
              HasSubstr("overlaps"));
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::copy(device, values.end(), values.begin(), values.begin()); }),
              HasSubstr("ends before it starts"));
}

TEST_P(Algorithms, StopAtAFailureInALateStep) {
  std::vector<int> values(40'000);
  std::iota(values.rbegin(), values.rend(), 0);
  const auto before = values;
  // These two are in different halves until the last merge.
  const auto touchy = [](int left, int right) {
    if (left + right == 2 * 7231 + 1 && std::abs(left - right) == 1) throw std::domain_error("too close");
    return left < right;
  };
  EXPECT_EQ(messageOf<std::domain_error>([&] { rhizome::sort(on(), values, touchy); }), "too close");
  EXPECT_TRUE(same(values, before));
}

TEST_P(Algorithms, LoseNothingToAFaultyComparison) {
  auto values = numbers(20'000);
  auto before = values;
  const auto erratic = [](int left, int right) { return (left * 31 + right * 17) % 3 == 0; };
  EXPECT_THAT(messageOf<KernelFault>([&] { rhizome::sort(on(), values, erratic); }), HasSubstr("strict weak order"));
  EXPECT_TRUE(same(values, before));
}

TEST(AlgorithmErrors, GiveTheLineOfAFaultInTheUsersFunction) {
  const std::vector<int> table(3), indices{0, 1, 3};
  const unsigned line = __LINE__ + 1;
  const auto lookUp = [&](int index) { return table[index]; };
  const auto fault =
      thrownBy<KernelFault>([&] { rhizome::transform_reduce(testDevice(), indices, 0, std::plus(), lookUp); });
  EXPECT_EQ(fault.line(), line);
  EXPECT_THAT(fault.what(), HasSubstr("index 3 is out of range for size 3"));
}

TEST(AlgorithmErrors, NameTheElementThatCannotBeCopied) {
  union Either {
    int number;
    int* pointer;
  };
  std::vector<Either> choices(2);
  const auto isSet = [](const Either& choice) { return choice.number != 0; };
  EXPECT_THAT(messageOf<GraphError>([&] { rhizome::count_if(testDevice(), choices, isSet); }),
              HasSubstr("'elements[0]'"));
}

TEST(AlgorithmErrors, RefuseAnUnknownForm) {
  setenv("RHIZOME_ALGORITHMS", "striped", 1);
  EXPECT_THAT(messageOf<DeviceError>([] { rhizome::reduce(testDevice(), std::views::iota(0, 9)); }),
              HasSubstr("the choices are"));
  unsetenv("RHIZOME_ALGORITHMS");
}

TEST(AlgorithmErrors, LeakNoTotalOnTheHost) {
  const auto shared = std::make_shared<int>(1);
  std::vector<std::shared_ptr<int>> pointers(5000, shared);
  pointers[4992] = nullptr;
  const auto pick = [](std::shared_ptr<int> left, const std::shared_ptr<int>& right) {
    if (!right) throw std::domain_error("null");
    return left;
  };
  EXPECT_THROW(rhizome::reduce(Device::host(), pointers, shared, pick), std::domain_error);
  EXPECT_EQ(shared.use_count(), 5000);
}

}  // namespace
}  // namespace rhizome::testing
