// `lastThrow` says which item threw an exception, and where.
#include <stdexcept>
#include <thread>

#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::last_throw {

template <bool catches>
struct RHIZOME_KERNEL LookUp {
  std::vector<int> table{1, 2, 3};
  std::vector<int> indices = std::vector<int>(1000);

  static constexpr unsigned line = __LINE__ + 1;
  void lookUp(int& index) const { index = table.at(index) % 1; }

  void gpuMethod() {
    int& index = indices[globalId(1) * globalSize(0) + globalId(0)];
    if constexpr (catches) {
      try {
        lookUp(index);
      } catch (const std::out_of_range&) {
        index = 0;
        throw;
      }
    } else {
      lookUp(index);
    }
  }
};

class LastThrow : public EveryWay {};
INSTANTIATE_TEST_SUITE_P(, LastThrow, allWays, nameOfWay);

TEST_P(LastThrow, HasTheItemAndTheUsersLine) {
  const auto check = [&](auto kernel) {
    kernel.indices[777] = 3;
    EXPECT_THROW(launch(kernel, Range(100, 10)), std::out_of_range);
    const ThrowSite site = lastThrow().value_or(ThrowSite());
    EXPECT_THAT(std::tie(site.workItem, site.file, site.line), ::testing::FieldsAre(777, __FILE__, kernel.line));
  };
  check(LookUp<false>());
  check(LookUp<true>());
}

TEST(LastThrows, BelongToTheThreadThatLaunchedAndLastUntilItsNextLaunch) {
  for (const Device& device : {testDevice(), Device::host()}) {
    LookUp<false> kernel;
    kernel.indices[777] = 3;
    EXPECT_THROW(device.runAsync(kernel, Range(100, 10)).get(), std::out_of_range);
    EXPECT_EQ(lastThrow().value_or(ThrowSite()).workItem, 777U);
    std::thread([] { EXPECT_FALSE(lastThrow()); }).join();
    device.run(kernel, 777);
    EXPECT_FALSE(lastThrow());
  }
}

}  // namespace rhizome::testing::last_throw
