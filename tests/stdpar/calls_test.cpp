// Where a standard algorithm runs, in the styles that programs use, and what happens when a device cannot take it.
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <execution>
#include <list>
#include <memory>
#include <numeric>
#include <ranges>
#include <rhizome/algorithm.hpp>
#include <stdexcept>
#include <thread>

#include "runtime/stdpar/inspection.hpp"
#include "tests/support/environment.hpp"
#include "tests/support/thrown.hpp"

namespace {

using rhizome::Device;
using rhizome::Offload;
using rhizome::testing::messageOf;
using rhizome::testing::ScopedVariable;
using std::execution::par;
using Numbers = std::vector<int>;

struct Rule {
  virtual ~Rule() = default;
  virtual int apply(int value) const = 0;
};

struct AddsSide final : Rule {
  int apply(int value) const override {
    if (value < 0) throw std::domain_error("negative");
    return value + (rhizome::onDevice() ? 10 : 1);
  }
};

struct NeedsTheHost final : Rule {
  int apply(int value) const override { return value + (getpid() > 0 ? 100 : 0); }
};

struct Divides final : Rule {
  int apply(int value) const override { return 1 / value; }
};

/// Most tests share this one kernel.
void applyToAll(Numbers& numbers, const Rule& rule, bool prints = false) {
  std::for_each(par, numbers.begin(), numbers.end(), [&](int& value) {
    if (prints && &value == numbers.data()) std::puts("once");
    value = rule.apply(value);
  });
}

int sideOfACall() {
  Numbers numbers(1);
  applyToAll(numbers, AddsSide());
  return numbers[0];
}

TEST(Stdpar, FollowsScopesAndTheEnvironment) {
  for (int call = 0; call < 100; ++call) ASSERT_EQ(sideOfACall(), 1);
  {
    const Offload outer(Device::best());
    EXPECT_EQ(sideOfACall(), 10);
    {
      const Offload inner(Device::host());
      EXPECT_EQ(sideOfACall(), 1);
    }
    EXPECT_EQ(sideOfACall(), 10);
    std::thread([] { EXPECT_EQ(sideOfACall(), 1); }).join();
  }
  EXPECT_EQ(sideOfACall(), 1);

  std::thread([] {
    const ScopedVariable side("RHIZOME_STDPAR", "device");
    EXPECT_EQ(sideOfACall(), 10);
    const ScopedVariable mistake("RHIZOME_STDPAR", "gpu");
    EXPECT_EQ(messageOf<rhizome::Error>(sideOfACall), "RHIZOME_STDPAR is \"gpu\", but the choices are device and host");
  }).join();
}

TEST(Stdpar, RethrowsOnBothSides) {
  Numbers numbers(10'000);
  numbers[7000] = -1;
  EXPECT_THROW(applyToAll(numbers, AddsSide()), std::domain_error);
  const Offload scope(Device::best());
  EXPECT_THROW(applyToAll(numbers, AddsSide()), std::domain_error);
  numbers = {0};
  EXPECT_THROW(applyToAll(numbers, Divides()), rhizome::KernelFault);
}

TEST(Stdpar, RunsOnTheHostWhatADeviceCannot) {
  const Offload scope(Device::best());
  Numbers numbers{1, 2};
  testing::internal::CaptureStdout();
  applyToAll(numbers, NeedsTheHost(), /*prints=*/true);
  applyToAll(numbers, AddsSide(), /*prints=*/true);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "once\nonce\n");
  EXPECT_EQ(numbers, (Numbers{111, 112}));

  std::list<int> list{1, 2};
  const auto overList = [&] { std::for_each(par, list.begin(), list.end(), [](int& value) { ++value; }); };
  const auto withHostCode = [&] {
    std::for_each(par, numbers.begin(), numbers.end(), [](int& value) { value = getppid() < 0 ? 0 : 5; });
  };
  overList();
  withHostCode();
  EXPECT_EQ(list, (std::list{2, 3}));
  EXPECT_EQ(numbers, (Numbers{5, 5}));

  const ScopedVariable side("RHIZOME_STDPAR", "device");
  EXPECT_NE(messageOf<rhizome::Error>(overList).find("random-access"), std::string::npos);
  EXPECT_NE(messageOf<rhizome::Error>(withHostCode).find("getppid"), std::string::npos);
  EXPECT_THROW(applyToAll(numbers, NeedsTheHost()), rhizome::Error);
  EXPECT_EQ(numbers, (Numbers{5, 5}));
}

TEST(Stdpar, KeepsRangesOnAMirrorUntilTheHostNeedsThem) {
  rhizome::Mirror mirror(Device::best());
  Numbers numbers(5000);
  const AddsSide rule;
  const Offload scope(mirror);
  applyToAll(numbers, rule);
  applyToAll(numbers, rule);
  EXPECT_EQ(numbers.back(), 0);
  std::list<int> list(1);
  std::for_each(par, list.begin(), list.end(), [&](int& value) { value = numbers.back()++; });
  EXPECT_EQ(list.front(), 20);
  applyToAll(numbers, rule);
  mirror.pull(numbers);
  EXPECT_EQ(numbers.back(), 31);

  // Nor do algorithms with no device version see old elements, or write where a kernel would not look.
  applyToAll(numbers, rule);
  EXPECT_EQ(std::search_n(par, numbers.begin(), numbers.end(), 1, 41), numbers.end() - 1);
  applyToAll(numbers, rule);
  std::fill_n(par, numbers.begin(), numbers.size(), 7);
  applyToAll(numbers, rule);
  mirror.pull(numbers);
  EXPECT_EQ(numbers.back(), 17);
}

TEST(Stdpar, InspectsACallWithoutRunningIt) {
  Numbers numbers(1000);
  std::atomic<int> count = 0;
  const auto takeTickets = [&](const rhizome::detail::OneDevice& on) {
    rhizome::for_each(on, numbers, [&](int& value) { value = ++count; });
  };
  const auto found = rhizome::runtime::stdpar::inspect(takeTickets, rhizome::detail::Site::here());
  EXPECT_GE(found.demand.graphBytes, 4000U);
  EXPECT_TRUE(found.usesAtomics);
  EXPECT_EQ(numbers, Numbers(1000));
}

/// As programs wrote them before `views::iota`. Its references lead into itself.
struct Counter {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = std::ptrdiff_t;
  using pointer = const int*;
  using reference = const int&;

  int value;

  reference operator*() const { return value; }
  Counter& operator++() { return ++value, *this; }
  Counter operator+(difference_type distance) const { return {static_cast<int>(value + distance)}; }
  difference_type operator-(const Counter& other) const { return value - other.value; }
  auto operator<=>(const Counter&) const = default;
};

TEST(Stdpar, TakesIndicesPointersScratchStateAndNestedCalls) {
  const ScopedVariable side("RHIZOME_STDPAR", "device");
  Numbers sums(300);
  std::for_each_n(par, Counter{0}, sums.size(), [sum = sums.data(), scratch = 0](const int& index) mutable {
    const auto below = std::views::iota(0, index);
    scratch = 0;
    std::for_each(par, below.begin(), below.end(), [&scratch](int term) { scratch += term; });
    sum[index] = rhizome::onDevice() ? scratch : -1;
  });
  for (int index = 0; index < 300; ++index) ASSERT_EQ(sums[index], index * (index - 1) / 2);
}

TEST(Stdpar, ReachesTheNeighboursOfARange) {
  const ScopedVariable side("RHIZOME_STDPAR", "device");
  std::vector<long> values(100'000);
  std::iota(values.begin(), values.end(), 0);
  std::vector<long> sums(3);
  std::transform(par, values.begin() + 500, values.begin() + 503, sums.begin(),
                 [](const long& value) { return (&value)[-100] + (&value)[100]; });
  EXPECT_EQ(sums, (std::vector<long>{1000, 1002, 1004}));
}

TEST(Stdpar, KeepsWhatAnotherThreadWritesBesideItsElements) {
  const ScopedVariable mode("RHIZOME_STDPAR", "device");
  Numbers numbers(1 << 20);
  int increments = 0;
  std::jthread counter([&](const std::stop_token& token) {
    for (; !token.stop_requested(); std::this_thread::yield(), ++increments) ++numbers.back();
  });
  const auto indices = std::views::iota(0, 1000);
  std::for_each(par, indices.begin(), indices.end(), [&](int i) { numbers[i] = rhizome::onDevice(); });
  counter = {};
  EXPECT_EQ(numbers[999], 1);
  EXPECT_EQ(numbers.back(), increments);
}

}  // namespace
