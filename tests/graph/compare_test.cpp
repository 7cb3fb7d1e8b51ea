// compare finds every difference of value, size, type and sharing, and names it as C++ would.
#include <cmath>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <tuple>
#include <unordered_map>
#include <variant>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Branch {
  int value = 0;
  std::unique_ptr<Branch> left;
};
struct Pet {
  virtual ~Pet() = default;
};
struct Dog : Pet {
  int tricks = 0;
};
struct Cat : Pet {
  int lives = 0;
};

struct Model {
  std::vector<std::vector<int>> rows{{}, {1}, {0, 1, 2, 3, 4, 5}};
  short grid[2][3] = {};
  unsigned low : 3 = 0, high : 9 = 0;
  std::vector<bool> flags = std::vector<bool>(70);
  std::string title = "fern";
  std::deque<int> queue = std::deque<int>(300);
  std::list<int> list{1, 2, 3};
  std::map<std::string, int> stock{{"apple", 1}, {"fig", 2}};
  std::unordered_map<int, int> prices{{7, 1}, {19, 2}};
  std::set<int> allowed{1, 5};
  std::tuple<int, int> tuple;
  std::variant<int, float> variant = 1.F;
  std::optional<Branch> optional{std::in_place};
  std::unique_ptr<Branch> root = std::make_unique<Branch>(Branch{1, std::make_unique<Branch>()});
  std::shared_ptr<int> count = std::make_shared<int>(0), other = std::make_shared<int>(0);
  std::unique_ptr<Pet> pet = std::make_unique<Dog>();
  int* cursor = &rows[2][1];
  double (*function)(double) = [](double value) { return value; };
};

Report reportAfter(void (*change)(Model&)) {
  Model changed;
  change(changed);
  EXPECT_FALSE(compare(changed, Model()).ok());
  return compare(Model(), changed);
}

std::string pathAfter(void (*change)(Model&)) { return pathsOf(reportAfter(change)); }

TEST(Compare, NamesAValueByItsPath) {
  EXPECT_TRUE(IsClean(compare(Model(), Model())));
  EXPECT_EQ(pathAfter([](Model& m) { ++m.rows[2][5]; }), "rows[2][5]");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.grid[1][2]; }), "grid[1][2]");
  EXPECT_EQ(pathAfter([](Model& m) { m.high = 1; }), "high");
  EXPECT_EQ(pathAfter([](Model& m) { m.flags[67] = true; }), "flags[67]");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.queue[290]; }), "queue[290]");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.list.back(); }), "list[2]");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.stock["fig"]; }), "stock[\"fig\"]");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.prices[19]; }), "prices[19]");
  EXPECT_EQ(pathAfter([](Model& m) { m.allowed = {1, 6}; }), "allowed[1]");
  EXPECT_EQ(pathAfter([](Model& m) { ++std::get<1>(m.tuple); }), "std::get<1>(tuple)");
  EXPECT_EQ(pathAfter([](Model& m) { m.variant = 2.F; }), "std::get<1>(variant)");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.optional->value; }), "optional->value");
  EXPECT_EQ(pathAfter([](Model& m) { ++m.root->left->value; }), "root->left->value");
  EXPECT_EQ(pathAfter([](Model& m) { ++*m.count; }), "*count");
  EXPECT_EQ(pathAfter([](Model& m) { ++dynamic_cast<Dog&>(*m.pet).tricks; }), "pet->tricks");
  EXPECT_EQ(pathAfter([](Model& m) { m.function = [](double) { return 0.0; }; }), "function");
}

TEST(Compare, FindsDifferencesOfShape) {
  EXPECT_EQ(pathAfter([](Model& m) { m.rows[0] = {1}; }), "rows[0].size()");
  EXPECT_EQ(pathAfter([](Model& m) { m.flags.pop_back(); }), "flags.size()");
  EXPECT_EQ(pathAfter([](Model& m) { m.stock["pear"]; }), "stock.size()");
  EXPECT_EQ(pathAfter([](Model& m) { m.stock = {{"apple", 1}, {"kiwi", 2}}; }), "stock[1].first");
  EXPECT_THAT(pathAfter([](Model& m) { m.prices = {{7, 1}, {20, 2}}; }), HasSubstr("prices"));
  EXPECT_EQ(pathAfter([](Model& m) { m.variant = 0x3f80'0000; }), "variant.index()");
  EXPECT_EQ(pathAfter([](Model& m) { m.optional.reset(); }), "optional");
  EXPECT_EQ(pathAfter([](Model& m) { m.root->left.reset(); }), "root->left");
}

TEST(Compare, QuotesAStringWhole) {
  const Report report = reportAfter([](Model& m) { m.title = "barn owl"; });
  EXPECT_EQ(::testing::PrintToString(report), "1 value differs\n  title: expected \"fern\", got \"barn owl\"\n");
}

TEST(Compare, NamesDynamicTypes) {
  const Difference difference = reportAfter([](Model& m) { m.pet = std::make_unique<Cat>(); }).differences().at(0);
  EXPECT_THAT(difference.path, HasSubstr("pet"));
  EXPECT_THAT(difference.expected, HasSubstr("Dog"));
  EXPECT_THAT(difference.actual, HasSubstr("Cat"));
}

TEST(Compare, SeesSharingAmongEqualValues) {
  EXPECT_EQ(pathAfter([](Model& m) { m.other = m.count; }), "other");
  EXPECT_THAT(pathAfter([](Model& m) { m.cursor = m.rows[1].data(); }), HasSubstr("cursor"));
  EXPECT_THAT(pathAfter([](Model& m) { m.cursor = &m.list.front(); }), HasSubstr("cursor"));
}

TEST(Compare, CountsASharedValueOnce) {
  EXPECT_EQ(reportAfter([](Model& m) { ++*m.cursor; }).differenceCount(), 1U);
}

TEST(Compare, IgnoresHowContainersStoreTheirValues) {
  Model other;
  other.title.reserve(100);
  other.queue.pop_back();
  other.queue.push_front(0);
  other.flags.push_back(true);
  other.flags.pop_back();
  other.prices = {{19, 2}, {7, 1}};
  other.prices.rehash(100);
  other.count.reset(new int(0));  // NOLINT(modernize-make-shared)
  const auto outsider = other.count;
  EXPECT_TRUE(IsClean(compare(Model(), other)));

  using Bag = std::unordered_multimap<int, int>;
  EXPECT_TRUE(IsClean(compare(Bag{{1, 1}, {1, 2}, {2, 3}}, Bag{{2, 3}, {1, 2}, {1, 1}})));
  EXPECT_FALSE(IsClean(compare(Bag{{1, 1}, {1, 2}, {1, 2}}, Bag{{1, 1}, {1, 1}, {1, 2}})));
}

TEST(Compare, AllowsAnyOneTolerance) {
  const double near = std::nextafter(std::nextafter(1000.0, 2000), 2000);
  EXPECT_FALSE(compare(1000.0, near, {.ulps = 1}).ok());
  EXPECT_TRUE(compare(1000.0, near, {.ulps = 2}).ok());
  EXPECT_TRUE(compare(1000.0, 1001.0, {.relative = 1e-3}).ok());
  EXPECT_FALSE(compare(1000.0, 1002.0, {.relative = 1e-3}).ok());
  EXPECT_TRUE(compare(0.0, 1e-9, {.ulps = 1, .absolute = 1e-9}).ok());
  EXPECT_TRUE(compare(std::nan("1"), -std::nan("2")).ok());
  EXPECT_FALSE(compare(std::nan(""), 1.0, {.ulps = UINT64_MAX, .absolute = HUGE_VAL}).ok());
  EXPECT_FALSE(compare(HUGE_VAL, 1.0, {.relative = 1}).ok());
  EXPECT_FALSE(compare(1, 2, {.ulps = 9, .relative = 9, .absolute = 9}).ok());
}

TEST(Compare, AFailedAssertionPrintsTheReport) {
  const std::vector<float> ones(150, 1);
  const Report report = compare(ones, std::vector(150, std::nextafter(1.F, 2.F)));
  EXPECT_EQ(report.differenceCount(), 150U);
  EXPECT_EQ(report.differences().size(), 100U);
  const ::testing::AssertionResult result = IsClean(report);
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), HasSubstr("150 values differ; the largest error is 1 ulp\n"));
  EXPECT_THAT(result.message(), HasSubstr("[9]: expected 1, got 1.0000001\n  and 140 more"));
}

}  // namespace
}  // namespace rhizome::testing
