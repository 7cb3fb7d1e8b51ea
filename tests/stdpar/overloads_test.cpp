// Every overload that STDPAR takes over, against the sequential algorithm, on each side.
#include <algorithm>
#include <numeric>
#include <vector>

/// It comes before <execution>.
template <class Policy>
long sumUnder(Policy&& policy, const std::vector<int>& values) {
  return std::reduce(policy, values.begin(), values.end(), 0L);
}

#include <gtest/gtest.h>

#include <deque>
#include <execution>
#include <rhizome/rhizome.hpp>
#include <stdexcept>
#include <string>

#include "tests/support/environment.hpp"

namespace {

using std::execution::par;
using std::execution::par_unseq;
using Numbers = std::vector<int>;

Numbers scattered(int count) {
  Numbers numbers(count);
  for (int index = 0; index < count; ++index) numbers[index] = index * 37 % 101 - index % 2;
  return numbers;
}

struct IsOdd {
  bool operator()(int value) const { return value % 2 != 0; }
};

/// Two sets of the same ranges, for the parallel call and for the sequential one.
struct Ranges {
  Numbers a = scattered(1000);
  Numbers b = Numbers(a.rbegin(), a.rend());
  Numbers out = Numbers(2000);

  bool operator==(const Ranges&) const = default;

  template <class Value>
  static Value plain(Value value) {
    return value;
  }
  std::ptrdiff_t plain(Numbers::iterator place) const {
    for (const Numbers* range : {&a, &b, &out})
      if (const auto index = static_cast<std::size_t>(place.base() - range->data()); index <= range->size())
        return static_cast<std::ptrdiff_t>(index);
    return -1;
  }
  auto plain(std::pair<Numbers::iterator, Numbers::iterator> places) const {
    return std::pair(plain(places.first), plain(places.second));
  }
};

#define ALL(range) ranges.range.begin(), ranges.range.end()
#define START(range) ranges.range.begin()
#define EXPECT_SEQUENTIAL(name, ...)                                                              \
  do {                                                                                            \
    Ranges ranges = start;                                                                        \
    const auto expected = ranges.plain(std::name(__VA_ARGS__));                                   \
    const Ranges after = std::exchange(ranges, start);                                            \
    EXPECT_EQ(ranges.plain(std::name(par, __VA_ARGS__)), expected) << #name "(" #__VA_ARGS__ ")"; \
    EXPECT_EQ(ranges, after) << #name "(" #__VA_ARGS__ ")";                                       \
  } while (false)
#define EXPECT_SAME_EFFECT(name, ...)                       \
  do {                                                      \
    Ranges ranges = start;                                  \
    std::name(__VA_ARGS__);                                 \
    const Ranges after = std::exchange(ranges, start);      \
    std::name(par_unseq, __VA_ARGS__);                      \
    EXPECT_EQ(ranges, after) << #name "(" #__VA_ARGS__ ")"; \
  } while (false)

/// With "device", a call that stayed on the host would throw.
class EveryOverload : public testing::TestWithParam<const char*> {
 protected:
  rhizome::testing::ScopedVariable side{"RHIZOME_STDPAR", GetParam()};
  Ranges start;
};

INSTANTIATE_TEST_SUITE_P(, EveryOverload, testing::Values("device", "host"));

TEST_P(EveryOverload, ForEachElement) {
  const auto twice = [](int& value) { value *= 2; };
  EXPECT_SAME_EFFECT(for_each, ALL(a), twice);
  EXPECT_SEQUENTIAL(for_each_n, START(a), 10, twice);
  EXPECT_SEQUENTIAL(transform, ALL(a), START(out), std::negate());
  EXPECT_SEQUENTIAL(transform, ALL(a), START(b), START(a), std::minus());
  EXPECT_SAME_EFFECT(fill, ALL(a), 2.5);
  EXPECT_SEQUENTIAL(copy, ALL(a), START(out));
  EXPECT_SAME_EFFECT(replace_if, ALL(a), IsOdd(), 7);
  EXPECT_SAME_EFFECT(reverse, ALL(a));
  EXPECT_SEQUENTIAL(adjacent_difference, ALL(a), START(out));
  EXPECT_SEQUENTIAL(adjacent_difference, ALL(a), START(out), std::plus());
}

TEST_P(EveryOverload, ToOneValue) {
  EXPECT_SEQUENTIAL(reduce, ALL(a));
  EXPECT_SEQUENTIAL(reduce, ALL(a), 5);
  EXPECT_SEQUENTIAL(reduce, ALL(a), 5L, std::bit_xor());
  EXPECT_SEQUENTIAL(transform_reduce, ALL(a), START(b), 1L << 40);
  EXPECT_SEQUENTIAL(transform_reduce, ALL(a), START(b), 1, std::plus(), std::minus());
  EXPECT_SEQUENTIAL(transform_reduce, ALL(a), 1, std::plus(), std::negate());
  EXPECT_SEQUENTIAL(count, ALL(a), 36);
  EXPECT_SEQUENTIAL(count_if, ALL(a), IsOdd());
  EXPECT_SEQUENTIAL(min_element, ALL(a));
  EXPECT_SEQUENTIAL(min_element, ALL(a), std::less<int>());
  EXPECT_SEQUENTIAL(max_element, ALL(a));
  EXPECT_SEQUENTIAL(minmax_element, ALL(a));
  EXPECT_SEQUENTIAL(all_of, ALL(a), IsOdd());
  EXPECT_SEQUENTIAL(any_of, ALL(a), IsOdd());
  EXPECT_SEQUENTIAL(none_of, ALL(a), IsOdd());
  EXPECT_SEQUENTIAL(find, ALL(a), 50);
  EXPECT_SEQUENTIAL(find_if, ALL(a), IsOdd());
  EXPECT_SEQUENTIAL(equal, ALL(a), START(b));
  EXPECT_SEQUENTIAL(equal, ALL(a), START(a), std::equal_to());
  EXPECT_SEQUENTIAL(equal, ALL(a), ALL(out));
  EXPECT_SEQUENTIAL(equal, ALL(a), ALL(a), std::equal_to());
  EXPECT_SEQUENTIAL(is_sorted, ALL(a));
  EXPECT_SEQUENTIAL(is_sorted, ALL(out), std::less<int>());
}

TEST_P(EveryOverload, Scans) {
  EXPECT_SEQUENTIAL(inclusive_scan, ALL(a), START(a));
  EXPECT_SEQUENTIAL(inclusive_scan, ALL(a), START(out), std::plus<int>());
  EXPECT_SEQUENTIAL(inclusive_scan, ALL(a), START(out), std::plus<int>(), 3);
  EXPECT_SEQUENTIAL(exclusive_scan, ALL(a), START(out), 3);
  EXPECT_SEQUENTIAL(exclusive_scan, ALL(a), START(a), 3, std::plus<int>());
  EXPECT_SEQUENTIAL(transform_inclusive_scan, ALL(a), START(out), std::plus(), std::negate());
  EXPECT_SEQUENTIAL(transform_inclusive_scan, ALL(a), START(out), std::plus(), std::negate(), 3);
  EXPECT_SEQUENTIAL(transform_exclusive_scan, ALL(a), START(out), 3, std::plus(), std::negate());
}

TEST_P(EveryOverload, SelectsAndOrders) {
  EXPECT_SEQUENTIAL(copy_if, ALL(a), START(out), IsOdd());
  EXPECT_SEQUENTIAL(stable_partition, ALL(a), IsOdd());
  EXPECT_SAME_EFFECT(sort, ALL(a));
  EXPECT_SAME_EFFECT(stable_sort, ALL(a), std::less<int>());
  std::sort(par, start.a.begin(), start.a.end(), std::less<int>());
  std::stable_sort(par, start.b.begin(), start.b.end());
  EXPECT_SEQUENTIAL(merge, ALL(a), ALL(b), START(out));
  EXPECT_SEQUENTIAL(merge, ALL(a), ALL(b), START(out), std::less());

  // These leave some of the range, or its order, unspecified.
  const auto kept = [&](auto select) {
    Numbers numbers = start.a;
    numbers.erase(select(numbers.begin(), numbers.end()), numbers.end());
    std::ranges::sort(numbers);
    return numbers;
  };
  EXPECT_EQ(kept([](auto first, auto last) { return std::remove_if(par, first, last, IsOdd()); }),
            kept([](auto first, auto last) { return std::remove_if(first, last, IsOdd()); }));
  EXPECT_EQ(kept([](auto first, auto last) { return std::partition(par, first, last, IsOdd()); }),
            kept([](auto first, auto last) { return std::partition(first, last, IsOdd()); }));
  EXPECT_EQ(kept([](auto first, auto last) { return std::unique(par, first, last); }),
            kept([](auto first, auto last) { return std::unique(first, last, std::equal_to()); }));
}

TEST_P(EveryOverload, RethrowsFromTheMiddleOfASortOrAMerge) {
  std::deque<std::string> words;
  for (const int number : scattered(20'000)) words.push_back(std::to_string(number));
  const auto byText = [](const std::string& left, const std::string& right) {
    if (left == "77" && right == "77") throw std::domain_error("no order");
    return left < right;
  };
  EXPECT_THROW(std::sort(par, words.begin(), words.end(), byText), std::domain_error);
  words.assign(20'000, "77");
  std::vector<std::string> merged(2 * words.size());
  EXPECT_THROW(std::merge(par, words.begin(), words.end(), words.begin(), words.end(), merged.begin(), byText),
               std::domain_error);
}

TEST(Policies, AreTakenOverInAnyFormAndBeforeTheirHeader) {
  const rhizome::testing::ScopedVariable side("RHIZOME_STDPAR", "nowhere");
  const Numbers values{1, 2};
  std::execution::parallel_unsequenced_policy copy = par_unseq;
  EXPECT_THROW(sumUnder(par, values), rhizome::Error);
  EXPECT_THROW(sumUnder(copy, values), rhizome::Error);
  EXPECT_THROW(std::reduce(std::execution::parallel_policy(), values.begin(), values.end(), 0L), rhizome::Error);
  EXPECT_EQ(sumUnder(std::execution::seq, values), 3);
  EXPECT_EQ(sumUnder(std::execution::unseq, values), 3);
}

}  // namespace
