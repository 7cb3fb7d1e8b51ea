// Each algorithm agrees with the standard's on numbers, at lengths around every edge.
#include <algorithm>
#include <numeric>

#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

const auto isOdd = [](int number) { return number % 2 != 0; };
/// An order with many ties, which shows whether an algorithm is stable.
const auto byTens = [](int left, int right) { return left / 10 < right / 10; };

/// The map `x -> scale * x + shift`. Composing them is associative, but not commutative.
struct Affine {
  unsigned scale;
  unsigned shift;

  bool operator==(const Affine&) const = default;
};
const auto toAffine = [](int number) {
  return Affine{static_cast<unsigned>(number) * 2 + 1, static_cast<unsigned>(number)};
};
const auto compose = [](Affine first, Affine then) {
  return Affine{first.scale * then.scale, first.shift * then.scale + then.shift};
};

TEST_P(Algorithms, VisitEachNumber) {
  for (const std::size_t length : lengths(70'000)) {
    const auto other = numbers(length);
    auto got = numbers(length), want = got;
    const auto triple = [](int& number) { number *= 3; };
    rhizome::for_each(on(), got, triple);
    std::ranges::for_each(want, triple);
    EXPECT_EQ(rhizome::for_each_n(on(), got.begin(), length / 2, triple) - got.begin(), length / 2);
    std::for_each_n(want.begin(), length / 2, triple);
    EXPECT_EQ(rhizome::transform(on(), got, got.begin(), std::negate()), got.end());
    std::ranges::transform(want, want.begin(), std::negate());
    EXPECT_EQ(rhizome::transform(on(), other, got.begin(), got.begin(), std::minus()), got.end());
    std::ranges::transform(other, want, want.begin(), std::minus());
    rhizome::replace_if(on(), got, isOdd, 7);
    std::ranges::replace_if(want, isOdd, 7);
    rhizome::reverse(on(), got);
    std::ranges::reverse(want);
    rhizome::fill(on(), got.begin(), got.begin() + length / 3, -1);
    std::fill_n(want.begin(), length / 3, -1);

    std::vector<long> copies(length), differences(length), wantedDifferences(length);
    EXPECT_EQ(rhizome::copy(on(), got, copies.begin()), copies.end());
    EXPECT_EQ(rhizome::adjacent_difference(on(), got, differences.begin()), differences.end());
    std::adjacent_difference(want.begin(), want.end(), wantedDifferences.begin());
    finish();
    EXPECT_TRUE(same(got, want));
    EXPECT_TRUE(same(copies, want));
    EXPECT_TRUE(same(differences, wantedDifferences));
  }
}

TEST_P(Algorithms, ReduceNumbers) {
  for (const std::size_t length : lengths()) {
    SCOPED_TRACE(length);
    const auto in = numbers(length), other = numbers(length);
    EXPECT_EQ(rhizome::reduce(on(), in), std::reduce(in.begin(), in.end()));
    EXPECT_EQ(rhizome::transform_reduce(on(), in, other.begin(), 5L),
              std::inner_product(in.begin(), in.end(), other.begin(), 5L));
    Affine composed{3, 4};
    for (const int number : in) composed = compose(composed, toAffine(number));
    EXPECT_EQ(rhizome::transform_reduce(on(), in, Affine{3, 4}, compose, toAffine), composed);
    EXPECT_EQ(rhizome::count(on(), in, 7), std::ranges::count(in, 7));
    finish();
  }
}

TEST_P(Algorithms, SearchNumbers) {
  for (const std::size_t length : lengths()) {
    SCOPED_TRACE(length);
    const auto in = numbers(length);
    for (const int wanted : {7, 5000}) EXPECT_EQ(rhizome::find(on(), in, wanted), std::ranges::find(in, wanted));
    EXPECT_EQ(rhizome::min_element(on(), in, byTens), std::ranges::min_element(in, byTens));
    EXPECT_EQ(rhizome::max_element(on(), in, byTens), std::ranges::max_element(in, byTens));
    EXPECT_EQ(rhizome::minmax_element(on(), in, byTens), std::minmax_element(in.begin(), in.end(), byTens));
    finish();
  }
}

TEST_P(Algorithms, TestNumbers) {
  for (const std::size_t length : lengths()) {
    SCOPED_TRACE(length);
    const std::vector<int> ones(length, 1);
    for (const bool isSpoiled : {false, true}) {
      auto in = ones;
      if (isSpoiled && length != 0) in[random() % length] = 0;
      const auto isEven = std::not_fn(isOdd);
      EXPECT_EQ(rhizome::all_of(on(), in, isOdd), std::ranges::all_of(in, isOdd));
      EXPECT_EQ(rhizome::any_of(on(), in, isEven), std::ranges::any_of(in, isEven));
      EXPECT_EQ(rhizome::none_of(on(), in, isEven), std::ranges::none_of(in, isEven));
      EXPECT_EQ(rhizome::is_sorted(on(), in), std::ranges::is_sorted(in));
      EXPECT_EQ(rhizome::equal(on(), in, ones.begin()), in == ones);
      EXPECT_EQ(rhizome::equal(on(), in, ones.begin(), ones.end()), in == ones);
      EXPECT_EQ(rhizome::equal(on(), in, ones.begin(), ones.begin() + length / 2), length == 0);
      finish();
    }
  }
}

TEST_P(Algorithms, ScanNumbers) {
  for (const std::size_t length : lengths()) {
    auto got = numbers(length, 10), want = got;
    std::vector<Affine> exclusive(length), inclusive(length), wanted(length);
    EXPECT_EQ(rhizome::transform_exclusive_scan(on(), got, exclusive.begin(), Affine{3, 4}, compose, toAffine),
              exclusive.end());
    rhizome::transform_inclusive_scan(on(), got, inclusive.begin(), compose, toAffine, Affine{3, 4});
    EXPECT_EQ(rhizome::inclusive_scan(on(), got, got.begin()), got.end());
    finish();
    std::transform_exclusive_scan(want.begin(), want.end(), wanted.begin(), Affine{3, 4}, compose, toAffine);
    EXPECT_TRUE(same(exclusive, wanted));
    std::transform_inclusive_scan(want.begin(), want.end(), wanted.begin(), compose, toAffine, Affine{3, 4});
    EXPECT_TRUE(same(inclusive, wanted));
    std::inclusive_scan(want.begin(), want.end(), want.begin());
    EXPECT_TRUE(same(got, want));
  }
}

TEST_P(Algorithms, SelectNumbers) {
  for (const std::size_t length : lengths()) {
    const auto in = numbers(length, 2);
    std::vector<int> copied(std::ranges::count_if(in, isOdd)), wantCopied;
    auto removed = in, distinct = in, parted = in, wantRemoved = in, wantDistinct = in, wantParted = in;
    EXPECT_EQ(rhizome::copy_if(on(), in, copied.begin(), isOdd), copied.end());
    const auto removedEnd = rhizome::remove_if(on(), removed, isOdd);
    const auto distinctEnd = rhizome::unique(on(), distinct);
    EXPECT_EQ(rhizome::partition(on(), parted, isOdd) - parted.begin(), copied.size());
    finish();
    removed.erase(removedEnd, removed.end());
    distinct.erase(distinctEnd, distinct.end());
    std::ranges::copy_if(in, std::back_inserter(wantCopied), isOdd);
    std::erase_if(wantRemoved, isOdd);
    wantDistinct.erase(std::ranges::unique(wantDistinct).begin(), wantDistinct.end());
    std::ranges::stable_partition(wantParted, isOdd);
    EXPECT_TRUE(same(copied, wantCopied));
    EXPECT_TRUE(same(removed, wantRemoved));
    EXPECT_TRUE(same(distinct, wantDistinct));
    EXPECT_TRUE(same(parted, wantParted));
  }
}

TEST_P(Algorithms, SortNumbersByRadix) {
  const auto check = [&]<class T>(std::vector<T> got, auto less) {
    auto want = got;
    rhizome::sort(on(), got, less);
    finish();
    std::ranges::stable_sort(want, less);
    EXPECT_TRUE(same(std::as_bytes(std::span(got)), std::as_bytes(std::span(want))));
  };
  for (const std::size_t length : lengths(100'000)) {
    check(numbers(length, INT_MAX), std::less());
    check(numbers(length, 300), std::ranges::greater());
    check(numbers<signed char>(length), std::less());
    auto reals = numbers<double>(length, 50);
    // The two zeros are equal, so they keep their order.
    for (double& real : reals) real *= std::array{0.1, -1e300, HUGE_VAL / 2}[real == 0 ? random() % 2 : random() % 3];
    check(reals, std::less());
  }
}

TEST_P(Algorithms, SortAndMergeNumbersByComparison) {
  for (const std::size_t length : lengths(100'000)) {
    auto got = numbers(length), want = got;
    const auto middle = static_cast<std::ptrdiff_t>(random() % (length + 1));
    rhizome::stable_sort(on(), got.begin(), got.begin() + middle, byTens);
    rhizome::sort(on(), got.begin() + middle, got.end(), byTens);
    std::vector<int> merged(length);
    EXPECT_EQ(rhizome::merge(on(), got.begin(), got.begin() + middle, got.begin() + middle, got.end(), merged.begin(),
                             byTens),
              merged.end());
    finish();
    std::ranges::stable_sort(want, byTens);
    EXPECT_TRUE(same(merged, want));
  }
}

TEST_P(Algorithms, GroupNumbersByKey) {
  for (const std::size_t length : lengths(100'000)) {
    auto keys = numbers<short>(length, 1 + random() % 3000);
    auto values = numbers(length);
    std::map<short, std::vector<int>> groups;
    for (std::size_t index = 0; index < length; ++index) groups[keys[index]].push_back(values[index]);
    std::vector<short> distinct(groups.size());
    std::vector<int> sums(groups.size()), wantValues, wantSums;
    rhizome::sort_by_key(on(), keys, values.begin());
    EXPECT_EQ(rhizome::reduce_by_key(on(), keys, values.begin(), distinct.begin(), sums.begin()),
              std::pair(distinct.end(), sums.end()));
    finish();
    for (const auto& [key, group] : groups) {
      wantValues.insert(wantValues.end(), group.begin(), group.end());
      wantSums.push_back(std::reduce(group.begin(), group.end()));
    }
    EXPECT_TRUE(same(values, wantValues));
    EXPECT_TRUE(same(distinct, std::views::keys(groups)));
    EXPECT_TRUE(same(sums, wantSums));
  }
}

/// Short enough for a simulator, with a full tile and a partial one.
TEST_P(Algorithms, RunEachKernelOnce) {
  auto got = numbers(4096 + 300), want = got;
  auto bytes = numbers<signed char>(got.size()), wantBytes = bytes;
  rhizome::sort(on(), got, byTens);
  rhizome::inclusive_scan(on(), got, got.begin());
  rhizome::partition(on(), got, isOdd);
  rhizome::sort(on(), bytes);
  const int sum = rhizome::reduce(on(), got);
  finish();
  std::ranges::stable_sort(want, byTens);
  std::inclusive_scan(want.begin(), want.end(), want.begin());
  std::ranges::stable_partition(want, isOdd);
  std::ranges::sort(wantBytes);
  EXPECT_TRUE(same(got, want));
  EXPECT_TRUE(same(bytes, wantBytes));
  EXPECT_EQ(sum, std::reduce(want.begin(), want.end()));
}

/// The grouping that docs/algorithms.md describes, written out.
float treeSum(std::vector<float> values) {
  while (values.size() > 1) {
    std::vector<float> totals;
    for (std::size_t index = 0; index < values.size(); ++index)
      index % 16 == 0 ? totals.push_back(values[index]) : static_cast<void>(totals.back() += values[index]);
    values = totals;
  }
  return values.empty() ? 0 : values[0];
}

TEST_P(Algorithms, RoundAlikeEverywhere) {
  for (const std::size_t length : lengths(1'100'000)) {
    auto in = numbers<float>(length, 1'000'000);
    for (float& value : in) value /= 7;
    EXPECT_EQ(rhizome::reduce(on(), in, 0.1F), 0.1F + treeSum(in)) << length;
    std::vector<float> got(length), onHost(length);
    rhizome::exclusive_scan(on(), in, got.begin(), 0.1F);
    finish();
    rhizome::exclusive_scan(rhizome::Device::host(), in, onHost.begin(), 0.1F);
    EXPECT_TRUE(same(got, onHost));
  }
}

}  // namespace
}  // namespace rhizome::testing
