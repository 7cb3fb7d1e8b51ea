// Objects that stay on a device between launches.
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/optimized.hpp"

namespace rhizome::testing::mirrored {

using ::testing::Each;

constexpr std::size_t many = 1 << 17;
constexpr std::size_t fewBytes = 4096;

struct RHIZOME_KERNEL AddTo {
  std::span<int> values;
  int amount = 1;
  void gpuMethod() const { values[globalId()] += amount; }
};

struct RHIZOME_KERNEL Double {
  std::vector<int> inputs, outputs;
  int offset = 0;
  void gpuMethod() { outputs[globalId()] = 2 * inputs[globalId()] + offset; }
};

TEST(Mirrors, SendParametersAtEachLaunchAndDataOnce) {
  std::vector<int> values(many);
  Mirror mirror(testDevice());
  EXPECT_GE(mirror.run(AddTo{values, 1}, many).bytesToDevice, many * sizeof(int));
  EXPECT_LT(mirror.run(AddTo{values, 10}, many).bytesToDevice, fewBytes);
  EXPECT_LT(mirror.run(AddTo{std::span(values).subspan(1), 100}, many - 1).bytesToDevice, fewBytes);
  EXPECT_THAT(values, Each(0));
  mirror.pull(values);
  EXPECT_EQ(values.front(), 11);
  EXPECT_EQ(values.back(), 111);
}

struct RHIZOME_KERNEL AppendOne {
  std::vector<int> values;
  void gpuMethod() { values.push_back(1); }
};

TEST(Mirrors, SendLittleForAKernelThatAllocates) {
  AppendOne kernel;
  Mirror mirror(testDevice());
  EXPECT_LT(mirror.run(kernel).bytesToDevice, 1024U);
}

template <class Owner>
struct RHIZOME_KERNEL SwapOwners {
  Owner &first, &second;
  void gpuMethod() const { first.swap(second); }
};

/// A kernel moves the second owner's blocks to the first. The host then gives its copies of them to other objects.
template <class Owner, class Make, class Number>
void expectPushToSpareMovedBlocks(Make make, Number numberIn) {
  Owner first = make(1), second = make(2);
  Mirror mirror(testDevice());
  mirror.run(SwapOwners<Owner>{first, second});
  Owner reused = std::exchange(second, make(3));
  int& unrelated = numberIn(reused);
  unrelated = 4;
  mirror.push(second);
  mirror.push(unrelated);
  mirror.pull();
  EXPECT_EQ(numberIn(first), 2);
  EXPECT_EQ(numberIn(second), 3);
  EXPECT_EQ(unrelated, 4);
}

TEST(Mirrors, KeepWhatAKernelMovedOutOfAnObjectThatTheHostThenReplaces) {
  using Row = std::vector<int>;
  expectPushToSpareMovedBlocks<Row>([](int n) { return Row(9, n); }, [](Row& row) -> int& { return row[0]; });
  using Rows = std::vector<Row>;
  expectPushToSpareMovedBlocks<Rows>([](int n) { return Rows(2, Row(9, n)); },
                                     [](Rows& rows) -> int& { return rows[1][0]; });
  using Box = std::unique_ptr<int>;
  expectPushToSpareMovedBlocks<Box>([](int n) { return std::make_unique<int>(n); },
                                    [](Box& box) -> int& { return *box; });
  using List = std::list<int>;
  expectPushToSpareMovedBlocks<List>([](int n) { return List(3, n); }, [](List& list) -> int& { return list.back(); });
}

TEST(Mirrors, JoinSpansThatTurnOutToOverlap) {
  std::vector<int> values(6);
  Mirror mirror(testDevice());
  mirror.run(AddTo{std::span(values).first(2), 1}, 2);
  mirror.run(AddTo{std::span(values).last(2), 2}, 2);
  mirror.run(AddTo{values, 10}, 6);
  mirror.run(AddTo{std::span(values).first(2), 100}, 2);
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(111, 111, 10, 10, 12, 12));
}

TEST(Mirrors, PullOnlyWhatTheDeviceMayHaveWritten) {
  Double kernel{std::vector(many, 3), std::vector(many, 0)};
  Mirror mirror(testDevice());
  mirror.run(kernel, many);
  kernel.inputs[0] = kernel.offset = 50;
  EXPECT_LT(mirror.pull().bytesFromDevice, many * sizeof(int) + fewBytes);
  EXPECT_THAT(kernel.outputs, Each(6));
  EXPECT_EQ(kernel.inputs[0] + kernel.offset, 100);
  EXPECT_EQ(mirror.pull().bytesFromDevice, 0U);
}

TEST(Mirrors, SeeTheHostsChangesOnlyWhenPushed) {
  Double kernel{{1, 2}, {0, 0}};
  Mirror mirror(testDevice());
  mirror.run(kernel, 2);
  kernel.offset = 1;
  mirror.run(kernel, 2);
  mirror.pull();
  EXPECT_THAT(kernel.outputs, ElementsAre(2, 4));

  kernel.inputs = {5, 6, 7, 8};
  kernel.outputs.resize(4);
  mirror.push(kernel);
  mirror.run(kernel, 4);
  mirror.pull(kernel.outputs);
  EXPECT_THAT(kernel.outputs, ElementsAre(11, 13, 15, 17));
}

TEST(Mirrors, IgnoreWhatTheyDoNotHoldAndForgetOnRequest) {
  std::vector<int> values{1}, other{7};
  Mirror mirror(testDevice());
  EXPECT_EQ(mirror.push(other).bytesToDevice, 0U);
  mirror.run(AddTo{values, 1});
  EXPECT_EQ(mirror.push(other).bytesToDevice + mirror.pull(other).bytesFromDevice, 0U);
  mirror.forget(values);
  values[0] = 20;
  mirror.run(AddTo{values, 1});
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(21));
}

TEST(Mirrors, RefuseAllButClearAfterAFault) {
  std::vector<int> values{1};
  Mirror mirror(testDevice());
  EXPECT_THROW(mirror.run(AddTo{values, 1}, 2), KernelFault);
  EXPECT_THAT(thrownBy<Error>([&] { mirror.pull(); }).what(), HasSubstr("clear()"));
  EXPECT_THROW(mirror.run(AddTo{values, 1}), Error);
  mirror.clear();
  mirror.run(AddTo{values, 5});
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(6));
}

TEST(Mirrors, RefuseATemporaryThatOwnsMemory) {
  Mirror mirror(testDevice());
  EXPECT_THAT(thrownBy<Error>([&] { mirror.run(Double{{1}, {0}}); }).what(), HasSubstr("temporary"));
}

TEST(Mirrors, OnTheHostWorkOnTheObjectsThemselves) {
  std::vector<int> values{1};
  Mirror mirror(Device::host());
  mirror.run(AddTo{values, 2});
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(3));
}

struct RHIZOME_KERNEL Tally {
  long total = 0;
  void gpuMethod() { total += static_cast<long>(globalId()) + 1; }
};

TEST(Mirrors, HoldAKernelThatWritesItself) {
  Tally one;
  std::vector<Tally> several(3);
  Mirror mirror(testDevice());
  for (int round = 0; round < 3; ++round) {
    mirror.run(one);
    mirror.runEach(several);
  }
  mirror.pull();
  EXPECT_EQ(one.total, 3);
  EXPECT_EQ(several[2].total, 9);
}

struct RHIZOME_KERNEL Hoard {
  std::vector<std::vector<int>> piles;
  int launches = 0;
  void gpuMethod() {
    piles.emplace_back(600'000, ++launches);
    if (launches == 100) throw std::runtime_error("too many after " + std::to_string(piles.size()));
  }
};

TEST(Mirrors, ApplyALaunchOnceThoughItNeededMoreRoom) {
  Hoard kernel;
  Mirror mirror(testDevice());
  for (int round = 0; round < 6; ++round) mirror.run(kernel);
  mirror.pull();
  ASSERT_EQ(kernel.piles.size(), 6U);
  for (int round = 0; round < 6; ++round) EXPECT_EQ(std::ranges::count(kernel.piles[round], round + 1), 600'000);

  kernel.launches = 99;
  mirror.push(kernel.launches);
  EXPECT_STREQ(thrownBy<std::runtime_error>([&] { mirror.run(kernel); }).what(), "too many after 7");
}

struct World {
  struct Link {
    int value;
    std::unique_ptr<Link> next;
  };
  std::vector<std::vector<int>> rows{{1}, {2, 3}};
  std::vector<int> spare{4};
  std::map<int, std::string> names;
  std::unique_ptr<Link> chain;
  std::shared_ptr<int> first = std::make_shared<int>(1), second = first;

  static constexpr unsigned changes = 12;

  void change(unsigned which, int value) {
    switch (which) {
      case 0: rows[value % rows.size()].push_back(value); break;
      case 1: rows.emplace_back(value % 4, value); break;
      case 2: rows.resize(1 + value % rows.size()); break;
      case 3: rows.back().swap(spare); break;
      case 4: names[value % 5].append(value % 23, 'x'); break;
      case 5: names.erase(value % 5); break;
      case 6: chain = std::make_unique<Link>(Link{value, std::move(chain)}); break;
      case 7: chain = chain ? std::move(chain->next) : nullptr; break;
      case 8: first = std::make_shared<int>(value); break;
      case 9: second = first; break;
      case 10: *second += value; break;
      default: spare.assign(value % 7, value);
    }
  }
};

struct RHIZOME_KERNEL Change {
  World& world;
  unsigned which;
  int value;
  void gpuMethod() const { world.change(which, value); }
};

TEST(Mirrors, AgreeWithTheHostOverRandomChangesOnBothSides) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 dice(seed);
    World expected, actual;
    Mirror mirror(testDevice());
    for (int step = 0; step < 60; ++step) {
      const unsigned which = dice() % World::changes;
      const int value = static_cast<int>(dice() % 100);
      SCOPED_TRACE(::testing::Message() << "seed " << seed << ", step " << step << ", change " << which);
      const unsigned way = dice() % 8;
      if (way == 0) {
        mirror.pull(actual.rows);
        ASSERT_EQ(actual.rows, expected.rows);
      } else if (way <= 2) {
        way == 1 ? mirror.pull() : mirror.pull(actual);
        ASSERT_TRUE(compare(expected, actual).ok()) << compare(expected, actual);
        ASSERT_EQ(actual.first.use_count(), expected.first.use_count());
      }
      expected.change(which, value);
      if (way == 1) {
        actual.change(which, value);
        mirror.push(actual);
      } else {
        mirror.run(Change{actual, which, value});
      }
    }
    mirror.pull();
    ASSERT_TRUE(compare(expected, actual).ok()) << "seed " << seed << ": " << compare(expected, actual);
  }
}

TEST(Mirrors, SendChangedNumbersOnlyToAVersionThatReadsThem) {
  Mirror mirror(testDevice());
  std::vector<int> values(8);
  const auto add = [&](int amount) { return mirror.run([&values, amount](std::size_t i) { values[i] += amount; }, 8); };
  add(1);
  EXPECT_THAT(add(20).bytesToDevice, IfOptimized(0U));
  setenv("RHIZOME_MAX_VERSION", "0", 1);
  EXPECT_GT(add(20).bytesToDevice, 0U);
  unsetenv("RHIZOME_MAX_VERSION");
  mirror.pull();
  EXPECT_EQ(values[7], 41);
}

}  // namespace rhizome::testing::mirrored
