// Mirrors that take the host's changes to the variables that a kernel refers to, with no push.
#include <array>
#include <atomic>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::following {

using ::testing::Each;
using Ints = std::vector<int>;

constexpr std::size_t many = 1 << 15;
constexpr std::size_t fewBytes = 1024;

/// `program` takes a mirror, and returns what it has computed.
template <class Program>
void expectAsOnHost(Program program) {
  Mirror onDevice(testDevice());
  Mirror onHost(Device::host());
  EXPECT_EQ(program(onDevice), program(onHost));
}

std::size_t traffic(const Stats& stats) { return stats.bytesToDevice + stats.bytesFromDevice; }

Stats addTo(Mirror& mirror, Ints& values, int amount) {
  return mirror.run([&](std::size_t i) { values[i] += amount; }, values.size());
}

Stats step(Mirror& mirror, const Ints& in, Ints& out) {
  return mirror.run([&](std::size_t i) { out[i] = (3 * in[i] + out[i] + 1) % 1009; }, std::min(in.size(), out.size()));
}

void append(Mirror& mirror, Ints& values, int value) {
  mirror.run([&] { values.push_back(value); });
}

/// As an algorithm's kernel: it never sees the vector.
struct AddAndSum {
  std::span<int> values;
  int& total;
  void operator()() const { std::atomic_ref(total) += ++values[globalId()]; }
};

[[gnu::noinline]] int addAndSum(Mirror& mirror, std::span<int> values) {
  int total = 0;
  mirror.run(AddAndSum{values, total}, values.size());
  return total;
}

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

/// Its scratch vector is never pulled or forgotten.
[[gnu::noinline]] int withLocalVector(Mirror& mirror, std::size_t size, int value) {
  Ints scratch(size, value);
  addTo(mirror, scratch, 1);
  append(mirror, scratch, 5);
  int last = 0;
  mirror.run([&] { last = scratch.front() + scratch.back() + static_cast<int>(scratch.size()); });
  return last;
}

[[gnu::noinline]] int withOtherLocals(Mirror& mirror, int value) {
  std::array<int, 40> numbers{};
  numbers.fill(value);
  Ints empty;
  std::string text;
  mirror.run([&] { empty.push_back(numbers[39]), text += 'x'; });
  return addAndSum(mirror, numbers) + numbers[0];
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

/// Host changes and launches in a random order, each allowed by what the documentation promises.
class RandomProgram {
 public:
  RandomProgram(Mirror& mirror, unsigned seed) : mirror_(mirror), dice_(seed) {}

  std::vector<Ints> run() {
    Ints first(5, 1), second(7, 2);
    const auto third = std::make_unique<Ints>(6, 3);
    const std::array vectors{&first, &second, third.get(), &member_, &*optional_};
    for (int turn = 0; turn < 80; ++turn) {
      const std::size_t one = below(vectors.size());
      act(*vectors[one], *vectors[(one + 1 + below(vectors.size() - 1)) % vectors.size()]);
    }
    mirror_.pull();
    for (const Ints* values : vectors) seen_.push_back(*values);
    return seen_;
  }

 private:
  std::size_t below(std::size_t limit) { return dice_() % limit; }

  void act(Ints& a, Ints& b) {
    const int value = static_cast<int>(below(100));
    switch (below(16)) {
      case 0: addTo(mirror_, a, value); break;
      case 1: step(mirror_, a, b); break;
      case 2: seen_.push_back({addAndSum(mirror_, std::span(a).subspan(below(a.size() + 1)))}); break;
      case 3:
      case 4: std::swap(a, b); break;
      case 5: a = Ints(1 + below(40), ++fresh_); break;
      case 6: a = std::exchange(b, {}); break;
      case 7: resize(a, below(a.capacity() + 1), value); break;
      case 8: mirror_.pull(a), seen_.push_back(a), resize(a, a.size() + below(50), value); break;
      case 9: mirror_.pull(), seen_.push_back(a), seen_.push_back(b); break;
      case 10: append(mirror_, a, value), step(mirror_, b, b), mirror_.pull(a); break;
      case 11: mirror_.pull(a), std::ranges::fill(a, value), mirror_.push(a); break;
      case 12: mirror_.pull(a), mirror_.forget(a), std::ranges::fill(a, value); break;
      case 13:
        seen_.push_back({withLocalVector(mirror_, 1 + below(30), value), withOtherLocals(mirror_, value)});
        break;
      case 14: mirror_.run([&] { a.swap(b); }), mirror_.pull(); break;
      default: mirror_.run([this] { member_.resize(++rounds_, 7); }), mirror_.pull(member_);
    }
  }

  /// A launch sees each new length, since a shorter and then a longer one would be a change to the elements.
  void resize(Ints& values, std::size_t size, int value) {
    const auto look = [&] { mirror_.run([&] { length_ = values.size(); }); };
    look();
    values.resize(size, value);
    look();
    EXPECT_EQ(length_, size);
  }

  Mirror& mirror_;
  std::mt19937 dice_;
  Ints member_ = Ints(3, 4);
  std::optional<Ints> optional_ = Ints(4, 5);
  int fresh_ = 100'000;  ///< A shorter vector with the old elements would look like a `shrink_to_fit`.
  std::size_t rounds_ = 1;
  std::size_t length_ = 0;
  std::vector<Ints> seen_;
};

TEST(Following, AgreesWithTheHostOverRandomPrograms) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) { return RandomProgram(mirror, seed).run(); }));
  }
}

/// Likewise for containers whose blocks have pointers in them.
struct Nested {
  std::vector<Ints> rows = {{1}, {2, 3}};
  std::map<int, Ints> map = {{1, {1}}};
  std::unique_ptr<Ints> box = std::make_unique<Ints>(2, 4);
  std::shared_ptr<Ints> share = std::make_shared<Ints>(1, 5);
  int count = 0;

  void bump(int amount) {
    for (Ints& row : rows) row[0] += amount;
    for (auto& entry : map) entry.second[0] += count;
    (*box)[0] += (*share)[0]++;
    count = (count + amount) % 100;
  }
  [[nodiscard]] auto values() const { return std::tuple(rows, map, *box, *share, share.use_count(), count); }
};

void changeAtRandom(Mirror& mirror, Nested& a, Nested& b, std::mt19937& dice) {
  const int value = static_cast<int>(dice() % 50);
  const auto bump = [&] { mirror.run([&] { a.bump(value); }); };
  switch (dice() % 16) {
    case 0: a.rows.swap(b.rows); break;
    case 1: a.map.swap(b.map); break;
    case 2: a.box.swap(b.box); break;
    case 3: a.share.swap(b.share); break;
    case 4: std::swap(a, b); break;
    case 5: a.box = std::make_unique<Ints>(3, value); break;
    case 6: a.share = value % 2 == 0 ? b.share : std::make_shared<Ints>(1, value); break;
    case 7: bump(), a.map.try_emplace(value, 2, value), bump(); break;
    case 8: bump(), a.map.erase(a.map.lower_bound(value), a.map.end()), bump(); break;
    case 9: bump(), a.rows.resize(value % (a.rows.size() + 1)), bump(); break;
    case 10: mirror.pull(a.rows), a.rows.emplace_back(1, value), bump(); break;
    case 11: mirror.run([&] { a.rows.emplace_back(2, value), a.map[value].push_back(1); }), mirror.pull(a); break;
    case 12: a.count = value; break;
    case 13: mirror.pull(); break;
    default: bump();
  }
}

TEST(Following, AgreesWithTheHostOverRandomChangesToNestedContainers) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) {
      std::mt19937 dice(seed);
      Nested local, other;
      const auto boxed = std::make_unique<Nested>();
      const std::array all{&local, &other, boxed.get()};
      for (int turn = 0; turn < 40; ++turn) {
        const std::size_t first = dice() % 3;
        changeAtRandom(mirror, *all[first], *all[(first + 1 + dice() % 2) % 3], dice);
      }
      mirror.pull();
      return std::array{local.values(), other.values(), boxed->values()};
    }));
  }
}

}  // namespace rhizome::testing::following
