// Mirrors that take the host's changes to the variables that a kernel refers to, with no push.
#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/following.hpp"

namespace rhizome::testing::following {

using ::testing::Each;

constexpr std::size_t many = 1 << 15;
constexpr std::size_t fewBytes = 1024;

std::size_t traffic(const Stats& stats) { return stats.bytesToDevice + stats.bytesFromDevice; }

struct RHIZOME_KERNEL Accumulate {
  const Ints& values;
  int& total;
  void gpuMethod() const { std::atomic_ref(total) += values[globalId()]; }
};

TEST(Following, SendsLittleForSwapsAndScalarsAndNothingOtherwise) {
  expectAsOnHost([](Mirror& mirror) {
    Ints previous(many, 1), now(many, 2), next(many, 3);
    for (int round = 0; round < 12; ++round) {
      const std::size_t bytes = traffic(step(mirror, now, next)) + traffic(addTo(mirror, now, round));
      EXPECT_TRUE(round < 3 || bytes < fewBytes) << round << ": " << bytes;
      std::swap(previous, now);  // No kernel knows `previous`.
      std::swap(now, next);
    }
    addTo(mirror, now, 1);
    EXPECT_EQ(addTo(mirror, now, 1).bytesToDevice, 0U);
    mirror.pull();
    return std::array{previous, now, next};
  });
}

TEST(Following, PullsPushesAndForgetsWhatAVectorHasNow) {
  expectAsOnHost([](Mirror& mirror) {
    Ints a(8, 1), b(9, 2);
    step(mirror, a, b);
    std::swap(a, b);
    mirror.pull(a);
    const Ints pulled = a;
    addTo(mirror, b, 5);
    std::swap(a, b);
    b[0] = 70;
    mirror.push(b);
    step(mirror, a, b);
    Ints moved = std::move(a);
    mirror.forget(a);  // NOLINT(bugprone-use-after-move): the emptied vector is what is forgotten.
    mirror.pull();
    return std::array{pulled, moved, b};
  });
}

TEST(Following, TakesAssignmentsAndResizes) {
  expectAsOnHost([](Mirror& mirror) {
    std::vector<Ints> seen;
    Ints values(4);
    const auto record = [&] {
      addTo(mirror, values, 10);
      mirror.pull();
      seen.push_back(values);
      addTo(mirror, values, 100);
    };
    record();
    values = Ints(40);
    record();
    values.resize(6);
    record();
    values.resize(9, 7);
    record();
    values.push_back(8);
    mirror.pull();
    seen.push_back(values);
    values.resize(500, 1);
    record();
    mirror.pull(values);
    values.assign(3, 2);
    record();
    values.clear();
    append(mirror, values, 4);
    mirror.pull(values);
    record();
    return seen;
  });
}

TEST(Following, RefusesAReallocationThatLeftResultsBehind) {
  Mirror mirror(testDevice());
  Ints values(100), other(4);
  addTo(mirror, values, 1);
  addTo(mirror, other, 2);
  for (int added = 0; added < 500; ++added) values.push_back(5);
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.pull(); }), AllOf(HasSubstr("'values'"), HasSubstr("resized")));
  EXPECT_THROW(addTo(mirror, values, 1), GraphError);
  EXPECT_THROW(mirror.pull(values), GraphError);
  mirror.push(values);
  addTo(mirror, values, 3);
  mirror.pull();
  EXPECT_TRUE(values.front() == 3 && values.back() == 8 && other[0] == 2);

  Ints viewed(100);
  addAndSum(mirror, viewed);
  viewed.reserve(300);
  EXPECT_THROW(mirror.pull(viewed), GraphError);
}

TEST(Following, RefusesNewElementsOverResults) {
  Mirror mirror(testDevice());
  Ints values(many);
  addTo(mirror, values, 1);
  values.assign(3, 7);
  EXPECT_THAT(messageOf<GraphError>([&] { addTo(mirror, values, 1); }), HasSubstr("'values'"));
  mirror.push(values);
  addTo(mirror, values, 1);
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(8, 8, 8));
}

TEST(Following, RefusesAValueThatBothSidesChangedAndKeepsBoth) {
  Mirror mirror(testDevice());
  Ints values{1, 2, 3};
  int total = 0;
  mirror.run(Accumulate{values, total}, 3);
  total = 256;
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.run(Accumulate{values, total}, 3); }),
              AllOf(HasSubstr("'total'"), HasSubstr("both")));
  EXPECT_THROW(mirror.pull(), GraphError);
  EXPECT_EQ(std::exchange(total, 0), 256);
  mirror.pull();
  EXPECT_EQ(total, 6);

  Ints other{9};
  append(mirror, values, 4);
  std::swap(values, other);
  EXPECT_THAT(messageOf<GraphError>([&] { addTo(mirror, other, 1); }), HasSubstr("'values'"));
  EXPECT_THAT(messageOf<GraphError>([&] { mirror.pull(); }), HasSubstr("'values'"));
  std::swap(values, other);
  mirror.pull();
  EXPECT_THAT(values, ElementsAre(1, 2, 3, 4));
}

class Simulation {
 public:
  auto run(Mirror& mirror) {
    for (int round = 0; round < 5; ++round, rate_ += 2) {
      mirror.run(
          [this](std::size_t i) {
            next_[i] = now_[i] * rate_ + *offset_ + table_[i] + limit_.value_or(0);
            if (i == 0) ++steps_;
          },
          now_.size());
      now_.swap(next_);
      if (round % 2 == 0) offset_ = std::make_unique<int>(round);
      if (round == 2) limit_ = 7;
    }
    mirror.pull();
    return std::tuple(now_, next_, steps_);
  }

 private:
  Ints now_ = Ints(8, 1), next_ = now_;
  std::string unused_ = "a text that is too long to be stored inline";
  std::array<int, 2000> table_{1, 2, 3};
  std::unique_ptr<int> offset_ = std::make_unique<int>(3);
  std::optional<int> limit_;
  int rate_ = 1;
  int steps_ = 0;
};

TEST(Following, LooksAtTheMembersOfThis) {
  expectAsOnHost([](Mirror& mirror) {
    return std::array{Simulation().run(mirror), Simulation().run(mirror), std::make_unique<Simulation>()->run(mirror),
                      std::make_unique<Simulation>()->run(mirror)};
  });
}

int globalFactor = 0;
int globalCount = 0;
Ints globalTable;

TEST(Following, LooksAtGlobalsAndThroughNestedClosures) {
  expectAsOnHost([](Mirror& mirror) {
    Ints out(4), first(4, 1), second(4, 2);
    const Ints* chosen = &first;
    int shift = 0;
    globalCount = 0;
    const auto inner = [&](std::size_t i) { return (*chosen)[i] * globalFactor + shift + globalTable[i]; };
    const auto outer = [&](std::size_t i) { out[i] += inner(i), std::atomic_ref(globalCount) += 1; };
    for (globalFactor = 1; globalFactor < 7; ++globalFactor, shift += 10) {
      if (globalFactor % 3 == 1) globalTable = Ints(4, 100 * globalFactor);
      mirror.run([&](std::size_t i) { outer(i); }, 4);
      chosen = chosen == &first ? &second : &first;
    }
    mirror.pull();
    return std::pair(out, globalCount);
  });
}

TEST(Following, TakesChangesToNodeContainersAndStrings) {
  expectAsOnHost([](Mirror& mirror) {
    std::map<int, int> map{{1, 1}, {2, 2}}, otherMap{{5, 5}};
    std::list<int> list{1, 2, 3};
    std::deque<int> deque(200, 1);
    std::vector<Ints> rows(3, Ints(2));
    std::string text = "a";
    for (int round = 0; round < 6; ++round) {
      mirror.run([&] {
        for (auto& entry : map) entry.second += text.back();
        for (int& value : list) value += static_cast<int>(text.size());
        for (int& value : deque) ++value;
        for (Ints& row : rows) ++row[0];
      });
      text += std::string(5, static_cast<char>('b' + round));
      map[10 + round] = round;
      list.insert(std::next(list.begin()), round);
      deque.resize(deque.size() + 70, round);
      if (round == 2) map.swap(otherMap), list.pop_front(), deque.pop_front();
      if (round == 3) rows.pop_back();
      if (round == 4) rows.emplace_back(4, 9);
    }
    mirror.pull();
    return std::tuple(map, otherMap, list, deque, rows);
  });
}

TEST(Following, LetsLongArraysOfRowsBeSwappedAndShortened) {
  expectAsOnHost([](Mirror& mirror) {
    std::vector<Ints> now(1500, Ints(3, 1)), next = now;
    const auto advance = [&] { return mirror.run([&](std::size_t i) { next[i][1] = now[i][1] + 1; }, now.size()); };
    for (int round = 0; round < 4; ++round, std::swap(now, next))
      EXPECT_TRUE(traffic(advance()) < fewBytes || round == 0);
    advance();
    next.resize(1200);
    const std::vector<Ints> inTheirPlace(300, Ints(3, 7));
    mirror.pull();
    return std::array{now, next, inTheirPlace};
  });
}

/// Its frame covers those of the other two.
[[gnu::noinline]] bool pullsAround(Mirror& mirror) {
  std::array<volatile int, 500> guard{};
  mirror.pull();
  return std::ranges::all_of(guard, [](int value) { return value == 0; });
}

TEST(Following, LetsLocalsGoOutOfScope) {
  expectAsOnHost([](Mirror& mirror) {
    Ints results;
    for (int round = 0; round < 6; ++round) {
      results.push_back(withLocalVector(mirror, 100 << round / 2, round / 3));
      if (round % 2 == 0) results.push_back(withOtherLocals(mirror, round));
      if (round > 1) results.push_back(pullsAround(mirror));
    }
    return results;
  });
}

struct RHIZOME_KERNEL Owner {
  Ints values;
  void gpuMethod() { ++values[globalId()]; }
};

TEST(Following, ForgetsTheFreedBlocksOfAHeldKernel) {
  Mirror mirror(testDevice());
  for (int round = 0; round < 3; ++round) {
    Owner local{Ints(8, 10 * round)};
    const auto boxed = std::make_unique<Owner>(local);
    mirror.run(local, 8);
    mirror.run(*boxed, 8);
    mirror.pull();
    EXPECT_THAT(local.values, Each(10 * round + 1));
    EXPECT_EQ(boxed->values, local.values);
  }
}

TEST(Following, AcceptsClosuresThatOwnMemory) {
  expectAsOnHost([](Mirror& mirror) {
    Ints out(4);
    const auto shared = std::make_shared<Ints>(4, 0);
    for (int round = 0; round < 4; ++round) {
      const Ints table(4, round);
      const std::string text(1 + 10 * round, 'x');
      const auto length = [text] { return static_cast<int>(text.size()); };
      mirror.run([=, &out](std::size_t i) { out[i] += table[i] + length() + ++(*shared)[i]; }, 4);
      auto named = [=, &out, count = 0]() mutable { out[0] += table[0] + ++count + length(); };
      auto counter = [&out, count = round]() mutable { out[1] += ++count; };
      for (int again = 0; again < 2; ++again) mirror.run(named), mirror.run(counter);
    }
    mirror.pull();
    return std::tuple(out, *shared, shared.use_count());
  });
}

TEST(Following, ReturnsSmallResultsWithTheLaunchAndKeepsHeapElements) {
  Mirror mirror(testDevice());
  Ints values(6, 1);
  values.reserve(8);
  EXPECT_EQ(addAndSum(mirror, std::span(values).first(2)), 4);
  EXPECT_EQ(addAndSum(mirror, values), 14);
  EXPECT_THAT(values, Each(1));
  addTo(mirror, values, 10);
  values.push_back(50);
  EXPECT_EQ(addAndSum(mirror, values), 14 + 60 + 6 + 51);
  int result = 0;
  EXPECT_EQ(traffic(mirror.pull(result)), 0U);
  mirror.pull(values);
  EXPECT_THAT(values, ElementsAre(14, 14, 13, 13, 13, 13, 51));
}

TEST(Following, KeepsAVariableWhoseAddressAKernelStores) {
  Mirror mirror(testDevice());
  int target = 1;
  std::vector<int*> pointers(2);
  mirror.run([&](std::size_t i) { pointers[i] = &target; }, 2);
  Ints other(1);
  addTo(mirror, other, 1);
  mirror.forget(other);
  mirror.pull();
  EXPECT_THAT(pointers, Each(&target));
}

}  // namespace rhizome::testing::following
