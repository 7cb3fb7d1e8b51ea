// `std::function` and `std::any` in images and comparisons.
#include <any>
#include <functional>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Callbacks {
  int base = 1;
  std::function<int(int)> own = [this](int x) { return base + x; };
  std::vector<std::function<int(int)>> others = {};
  std::any value = {};
};

std::function<int(int)> lookingUp(std::vector<int> table) {
  return [table = std::move(table)](int x) { return table[x]; };
}

TEST(Holders, AreCopiedWithTheirTargets) {
  const auto share = std::make_shared<int>(5);
  Callbacks original;
  original.others = {nullptr, lookingUp({4, 6}), [share](int) { return ++*share; }};
  original.value = share;
  const Graph<Callbacks> copy = copyOf(original);
  copy->base = 10;
  EXPECT_EQ(copy->own(1), 11);
  EXPECT_FALSE(copy->others[0]);
  EXPECT_EQ(copy->others[1](1), 6);
  EXPECT_EQ(copy->others[2](0), 6);
  EXPECT_EQ(*std::any_cast<std::shared_ptr<int>>(copy->value), 6);
  EXPECT_EQ(*share, 5);
  copy->others[1] = lookingUp({1});
}

TEST(Holders, DifferByTheirTargetsTypesAndCaptures) {
  Callbacks left;
  Callbacks right;
  left.others = {lookingUp({4, 6}), nullptr};
  right.others = {lookingUp({4, 7}), std::negate<int>()};
  left.value = 1;
  right.value = 1U;
  EXPECT_EQ(pathsOf(compare(left, right)), "others[0].table[1] others[1].target_type() value.type()");
  right.others = left.others;
  right.value = 2;
  EXPECT_EQ(pathsOf(compare(left, right)), "value");
}

}  // namespace
}  // namespace rhizome::testing
