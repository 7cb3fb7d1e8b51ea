// Static members and namespace-scope variables travel to the device and back on every launch.
#include <map>
#include <memory>
#include <string>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

namespace till {
int rate = 0;
int* chosen = nullptr;
std::vector<long> totals;
std::unique_ptr<int> bonus;
const std::map<std::string, int> prices{{"fig", 2}, {"pear", 3}};
constexpr const char* items[] = {"fig", "pear"};
}  // namespace till

template <class T>
struct PerType {
  static inline T count{};
};

struct RHIZOME_KERNEL Checkout {
  static inline int launches = 0;
  int* alias = &till::rate;
  int own = 0;

  void gpuMethod() {
    ++launches;
    ++*alias;
    for (std::size_t i = 0; const auto& [name, price] : till::prices) {
      if (name == till::items[i]) till::totals[i] += price * till::rate + *till::bonus;
      ++i;
    }
    ++*till::bonus;
    till::chosen = till::chosen == &own ? alias : &own;
    ++PerType<int>::count;
    --PerType<long>::count;
  }
};

TEST(Statics, TravelBothWaysAndVerifyAppliesThemOnce) {
  till::rate = 9;
  till::totals = {100, 200};
  till::bonus = std::make_unique<int>(0);
  Checkout kernel;
  testDevice().run(kernel);
  EXPECT_THAT(till::totals, ElementsAre(120, 230));
  EXPECT_EQ(till::chosen, &kernel.own);

  till::rate = 99;
  till::totals.push_back(7);
  const long* const totals = till::totals.data();
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_THAT(till::totals, ElementsAre(321, 531, 7));
  EXPECT_TRUE(till::totals.data() == totals && till::chosen == &till::rate && kernel.alias == &till::rate);
  EXPECT_TRUE(Checkout::launches == 2 && *till::bonus == 2 && PerType<int>::count == 2 && PerType<long>::count == -2);
}

int slots[4];

struct RHIZOME_KERNEL FillSlots {
  int* end = std::end(slots);

  void gpuMethod() const {
    for (int* slot = slots; slot != end; ++slot) *slot = 1;
  }
};

TEST(Statics, APointerMayBeTheEndOfOne) {
  testDevice().run(FillSlots{&slots[3]});
  EXPECT_THAT(slots, ElementsAre(1, 1, 1, 0));
  testDevice().run(FillSlots());
  EXPECT_THAT(slots, ElementsAre(1, 1, 1, 1));
}

// Without padding, one of these would start where the other ends.
int evens[4] = {0, 2, 4, 6};
int odds[4] = {1, 3, 5, 7};

struct RHIZOME_KERNEL SwapFirsts {
  int* even = evens;
  int* odd = odds;

  void gpuMethod() const {
    *even = odds[1];
    *odd = evens[1];
  }
};

TEST(Statics, APointerMayStartOneThatFollowsAnArray) {
  testDevice().run(SwapFirsts());
  EXPECT_THAT(evens, ElementsAre(3, 2, 4, 6));
  EXPECT_THAT(odds, ElementsAre(2, 3, 5, 7));
}

std::vector<int> tallies{0, 0};

struct RHIZOME_KERNEL MarkTally {
  std::size_t index = 1;

  void gpuMethod() const {
    ++tallies[0];
    tallies[index] = onDevice();
  }
};

TEST(Statics, AreUnchangedByAFaultAndNamedInADifference) {
  EXPECT_THROW(testDevice().run(MarkTally{2}), KernelFault);
  EXPECT_THAT(tallies, ElementsAre(0, 0));
  const Report report = verify(testDevice(), MarkTally());
  ASSERT_EQ(report.differenceCount(), 1U);
  EXPECT_THAT(report.differences()[0].path, ::testing::EndsWith("tallies[1]"));
  EXPECT_THAT(tallies, ElementsAre(1, 1));
}

}  // namespace
}  // namespace rhizome::testing
