// The algorithms take objects: strings, owning pointers with virtual functions, and containers as totals.
#include <algorithm>
#include <map>
#include <numeric>

#include "tests/algorithms/ways.hpp"

namespace rhizome::testing {
namespace {

struct Vehicle {
  virtual ~Vehicle() = default;
  [[nodiscard]] virtual int seats() const = 0;
};

struct Bicycle : Vehicle {
  [[nodiscard]] int seats() const override { return 1; }
};

struct Train : Vehicle {
  explicit Train(int coaches) : seatsInCoach(coaches, 3) {}
  [[nodiscard]] int seats() const override { return std::reduce(seatsInCoach.begin(), seatsInCoach.end()); }

  std::vector<int> seatsInCoach;
};

const auto isLong = [](const std::string& word) { return word.size() > 12; };
const auto isShorter = [](const std::string& left, const std::string& right) { return left.size() < right.size(); };

TEST_P(Algorithms, ChangeEachString) {
  for (const std::size_t length : {0, 1, 1500}) {
    auto got = words(length), want = got;
    std::vector<std::string> copies(length, "to be overwritten, and so freed");
    const auto doubled = [](const std::string& word) { return word + word; };
    rhizome::transform(on(), got, got.begin(), doubled);
    rhizome::reverse(on(), got);
    rhizome::copy(on(), got, copies.begin());
    rhizome::replace_if(on(), got, isLong, std::string("a replacement that is on the heap"));
    finish();
    std::ranges::transform(want, want.begin(), doubled);
    std::ranges::reverse(want);
    EXPECT_TRUE(same(copies, want));
    std::ranges::replace_if(want, isLong, "a replacement that is on the heap");
    EXPECT_TRUE(same(got, want));
  }
}

TEST_P(Algorithms, ReduceToObjects) {
  using Counts = std::map<std::size_t, int>;
  const auto countOf = [](const std::string& word) { return Counts{{word.size(), 1}}; };
  const auto add = [](Counts sum, const Counts& more) {
    for (const auto& [size, count] : more) sum[size] += count;
    return sum;
  };
  for (const std::size_t length : lengths(5000)) {
    const auto in = words(length);
    EXPECT_EQ(rhizome::reduce(on(), in, std::string(">")), std::accumulate(in.begin(), in.end(), std::string(">")));
    EXPECT_EQ(rhizome::transform_reduce(on(), in, Counts{{99, 1}}, add, countOf),
              std::transform_reduce(in.begin(), in.end(), Counts{{99, 1}}, add, countOf));
    EXPECT_EQ(rhizome::max_element(on(), in), std::ranges::max_element(in));
    finish();
  }
}

TEST_P(Algorithms, ReduceValuesThatOnlyTheOperationConverts) {
  struct Letters {
    std::size_t count;
  };
  struct AddLetters {
    static std::size_t of(Letters letters) { return letters.count; }
    static std::size_t of(const std::string& word) { return word.size(); }
    Letters operator()(Letters left, Letters right) const { return {of(left) + of(right)}; }
    Letters operator()(Letters left, const std::string& right) const { return {of(left) + of(right)}; }
    Letters operator()(const std::string& left, const std::string& right) const { return {of(left) + of(right)}; }
  };
  for (const std::size_t length : {0, 1, 2, 3, 1000, 1001}) {
    const auto in = words(length);
    EXPECT_EQ(rhizome::reduce(on(), in, Letters{5}, AddLetters()).count,
              std::accumulate(in.begin(), in.end(), Letters{5}, AddLetters()).count);
    finish();
  }
}

TEST_P(Algorithms, ScanStrings) {
  for (const std::size_t length : lengths(600)) {
    auto got = words(length), want = got, before = got, wantBefore = got;
    rhizome::exclusive_scan(on(), got, before.begin(), std::string(">"));
    rhizome::inclusive_scan(on(), got, got.begin());
    finish();
    std::exclusive_scan(want.begin(), want.end(), wantBefore.begin(), std::string(">"));
    std::inclusive_scan(want.begin(), want.end(), want.begin());
    EXPECT_TRUE(same(before, wantBefore));
    EXPECT_TRUE(same(got, want));
  }
}

TEST_P(Algorithms, SelectStrings) {
  for (const std::size_t length : lengths(9000)) {
    auto got = words(length), want = got;
    std::vector<std::string> copied(std::ranges::count_if(got, isLong)), wantCopied;
    copied.reserve(length);
    EXPECT_EQ(rhizome::copy_if(on(), got, copied.begin(), isLong), copied.end());
    const auto end = rhizome::remove_if(on(), got, isLong);
    finish();
    got.erase(end, got.end());
    std::ranges::copy_if(want, std::back_inserter(wantCopied), isLong);
    std::erase_if(want, isLong);
    EXPECT_TRUE(same(copied, wantCopied));
    EXPECT_TRUE(same(got, want));
  }
}

TEST_P(Algorithms, SortAndGroupStrings) {
  for (const std::size_t length : lengths(5000)) {
    auto keys = words(length), values = words(length);
    std::map<std::size_t, std::pair<std::string, std::string>> groups;
    for (std::size_t index = 0; index < length; ++index)
      groups.try_emplace(keys[index].size(), keys[index], "").first->second.second += values[index];
    std::vector<std::string> firstKeys(groups.size()), joined(groups.size());
    rhizome::sort_by_key(on(), keys, values.begin(), isShorter);
    rhizome::reduce_by_key(on(), keys, values.begin(), firstKeys.begin(), joined.begin(), std::not_fn(isShorter));
    finish();
    EXPECT_TRUE(same(firstKeys, groups | std::views::values | std::views::keys));
    EXPECT_TRUE(same(joined, groups | std::views::values | std::views::values));
  }
}

TEST_P(Algorithms, MoveOwningPointers) {
  const auto isSmaller = [](const auto& left, const auto& right) { return left->seats() < right->seats(); };
  const auto isEven = [](const auto& vehicle) { return vehicle->seats() % 2 == 0; };
  const auto addressOf = [](const auto& vehicle) { return vehicle.get(); };
  for (const std::size_t length : lengths(5000)) {
    std::vector<std::unique_ptr<Vehicle>> got;
    std::vector<Vehicle*> want;
    for (const int size : numbers(length, 9)) {
      if (size < 0)
        got.push_back(std::make_unique<Bicycle>());
      else
        got.push_back(std::make_unique<Train>(size));
      want.push_back(got.back().get());
    }
    auto backwards = numbers<float>(length);
    std::iota(backwards.rbegin(), backwards.rend(), 0);
    rhizome::sort_by_key(on(), backwards, got.begin());
    rhizome::stable_sort(on(), got, isSmaller);
    rhizome::stable_partition(on(), got, isEven);
    finish();
    std::ranges::reverse(want);
    std::ranges::stable_sort(want, isSmaller);
    std::ranges::stable_partition(want, isEven);
    EXPECT_TRUE(same(got | std::views::transform(addressOf), want));
  }
}

TEST_P(Algorithms, LeaveNoShareBehind) {
  const auto shared = std::make_shared<int>(1);
  const auto pickFirst = [](std::shared_ptr<int> left, const std::shared_ptr<int>& /*right*/) { return left; };
  std::vector<std::shared_ptr<int>> pointers(5000, shared);
  rhizome::inclusive_scan(on(), pointers, pointers.begin(), pickFirst);
  finish();
  EXPECT_EQ(shared.use_count(), 5001);
}

}  // namespace
}  // namespace rhizome::testing
