// `std::sort` in a kernel leaves the same bits as on the host, and sorts a short local range in registers.
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <limits>
#include <random>
#include <vector>

#include "tests/kernels/optimized.hpp"
#include "tests/support/environment.hpp"

namespace rhizome::testing::local_sorts {

/// Ties between different numbers.
struct ByWholePart {
  bool operator()(float left, float right) const { return std::floor(left) < std::floor(right); }
};

/// With `isConstant`, each item sorts `length` numbers; otherwise fewer, by its id.
template <class Number, std::size_t length, class Compare, bool isConstant = true>
struct RHIZOME_KERNEL SortWindows {
  std::vector<Number> numbers;

  void gpuMethod() {
    std::array<Number, length> window;
    for (std::size_t k = 0; k < length; ++k) window[k] = numbers[globalId() * length + k];
    std::sort(window.begin(), isConstant ? window.end() : window.end() - globalId() % length, Compare());
    for (std::size_t k = 0; k < length; ++k) numbers[globalId() * length + k] = window[k];
  }
};

/// Half of the windows have signed zeros and infinities. Short ones have NaNs too; with those, libstdc++ may leave a
/// longer range.
template <class Number>
std::vector<Number> windowsOf(std::size_t length, std::size_t count) {
  using Limits = std::numeric_limits<Number>;
  const std::array odd{Number{0}, static_cast<Number>(-Number{0}), Limits::infinity(), Limits::lowest(),
                       length <= 16 ? Limits::quiet_NaN() : Limits::max()};
  std::mt19937 random(length);
  std::vector<Number> numbers(length * count);
  for (std::size_t at = 0; at < numbers.size(); ++at)
    numbers[at] = at / length % 2 == 0 && random() % 4 == 0
                      ? odd[random() % odd.size()]
                      : static_cast<Number>(static_cast<int>(random() % 64) - 20) / 4;
  return numbers;
}

/// Returns the code of the fastest version.
template <class Number, std::size_t length, class Compare, bool isConstant = true>
std::string expectSameBits() {
  constexpr std::size_t items = 2000;
  SortWindows<Number, length, Compare, isConstant> kernel{windowsOf<Number>(length, items)}, expected = kernel;
  testDevice().run(kernel, items);
  Device::host().run(expected, items);
  EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(kernel.numbers)), std::as_bytes(std::span(expected.numbers))))
      << length << " numbers";
  return std::string(openclVersions<decltype(kernel)>().back());
}

const auto isInRegisters = AllOf(Not(HasSubstr("atPrivate")), Not(HasSubstr("stack")), Not(HasSubstr("while")));

TEST(LocalSorts, OfNumbersUseANetwork) {
  expectSameBits<float, 9, std::less<>>();
  const ScopedVariable asOnGpu("RHIZOME_SPECIALIZE", "always");
  EXPECT_THAT((expectSameBits<float, 9, std::less<>>()), IfOptimized(AllOf(isInRegisters, HasSubstr(" max("))));
  EXPECT_THAT((expectSameBits<double, 5, std::greater<double>>()), IfOptimized(isInRegisters));
  EXPECT_THAT((expectSameBits<signed char, 32, std::less<>>()), IfOptimized(isInRegisters));
  EXPECT_THAT((expectSameBits<float, 25, std::less<>>()),
              IfOptimized(AllOf(Not(HasSubstr("stack")), HasSubstr(" max("))));
}

TEST(LocalSorts, WithAnyComparatorAreUnrolled) {
  EXPECT_THAT((expectSameBits<float, 16, ByWholePart>()), IfOptimized(isInRegisters));
}

TEST(LocalSorts, OfAnyLengthNeedNoStack) {
  EXPECT_THAT((expectSameBits<float, 16, std::less<float>, false>()), IfOptimized(Not(HasSubstr("stack"))));
  EXPECT_THAT((expectSameBits<unsigned, 24, std::greater<>, false>()), Not(HasSubstr("stack")));
  EXPECT_THAT((expectSameBits<float, 200, ByWholePart, false>()), Not(HasSubstr("stack")));
}

/// The comparator makes up the order as it goes, so that every pivot is bad (McIlroy, "A killer adversary for
/// quicksort"). The result depends on each comparison, and the sort ends up in its heap sort.
template <int length>
struct RHIZOME_KERNEL Adversary {
  std::array<int, length> ranks{};
  std::array<std::pair<int, char>, length> sorted{};
  int comparisons = 0;

  void gpuMethod() {
    std::array<std::pair<int, char>, length> order;
    for (int k = 0; k < length; ++k) order[k] = {k, static_cast<char>(k)};
    ranks.fill(length);
    int fixed = 0, candidate = 0;
    std::sort(order.begin(), order.end(), [&](const auto& left, const auto& right) {
      const int x = left.first, y = right.first;
      ++comparisons;
      if (ranks[x] == length && ranks[y] == length) ranks[x == candidate ? x : y] = fixed++;
      candidate = ranks[x] == length ? x : ranks[y] == length ? y : candidate;
      return ranks[x] < ranks[y];
    });
    sorted = order;
  }
};

TEST(LocalSorts, MakeTheHostsComparisons) {
  EXPECT_TRUE(RunsLikeHost(Adversary<6>{}));
  EXPECT_TRUE(RunsLikeHost(Adversary<300>{}));
}

/// Each item sorts as many elements as its id, and hashes the comparisons in their order. NaNs break the ordering.
struct RHIZOME_KERNEL StableSorts {
  std::vector<std::vector<std::pair<float, std::string>>> rows{70};
  std::vector<std::uint32_t> hashes = std::vector<std::uint32_t>(rows.size());

  StableSorts() {
    for (std::size_t row = 0; row < rows.size(); ++row)
      for (std::size_t k = 0; k < row; ++k)
        rows[row].emplace_back(row % 5 == 0 && k % 6 == 1 ? NAN : static_cast<float>(k * 37 % 11),
                               std::string(k + 1, 'x'));
  }

  void gpuMethod() {
    std::uint32_t& hash = hashes[globalId()];
    std::stable_sort(rows[globalId()].begin(), rows[globalId()].end(), [&](const auto& left, const auto& right) {
      hash = hash * 31 + left.second.size() * 100 + right.second.size();
      return left.first < right.first;
    });
  }
};

TEST(LocalSorts, ThatAreStableMakeTheHostsComparisonsWithoutRecursion) {
  EXPECT_TRUE(RunsLikeHost(StableSorts(), 70));
  EXPECT_THAT(std::string(openclSource<StableSorts>()), Not(HasSubstr("recursion")));
}

}  // namespace rhizome::testing::local_sorts
