// Pointers of every kind mean the same on the device, and what cannot be copied is left alone or refused.
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <sstream>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {
namespace {

struct Bead {
  int value = 0;
  Bead* next = nullptr;
};

struct RHIZOME_KERNEL ReverseRing {
  Bead* head = nullptr;
  Bead* dropped = nullptr;

  void gpuMethod() {
    Bead* previous = head;
    for (Bead* bead = head->next; bead != head;) previous = std::exchange(bead, std::exchange(bead->next, previous));
    head = head->next = previous;
    std::exchange(dropped, nullptr)->value = head->value;
  }
};

TEST(Graphs, ObjectsKeepTheirAddressesWhenPointersChange) {
  Bead a{1};
  Bead c{3, &a};
  Bead b{2, &c};
  Bead loose;
  a.next = &b;
  ReverseRing kernel{&a, &loose};
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.head == &c && c.next == &b && b.next == &a && a.next == &c);
  EXPECT_TRUE(!kernel.dropped && loose.value == 3);  // It was written, though nothing reaches it now.
}

struct RHIZOME_KERNEL PointInside {
  int* cursor = nullptr;
  int* inNode = nullptr;
  char* letter = nullptr;
  std::vector<int> numbers{1, 2, 3, 4};
  std::list<Bead> list{{5}, {6}};
  std::map<int, int> map{{7, 8}};
  std::string brief = "abc";
  std::span<int> left, right;
  int& reference;

  void gpuMethod() {
    *cursor += 10;
    *inNode += numbers[2];
    *letter = 'B';
    reference = list.back().value + brief[1];
    for (int& value : left) value += 10;
    for (int& value : right) value *= 2;
    left = right.subspan(1);
    cursor = numbers.data() + numbers.size();
    inNode = &map.begin()->second;
    letter = &brief[2];
  }
};

TEST(Graphs, InteriorPointersAndOverlappingSpansShareTheirTargets) {
  int cells[] = {1, 2, 3, 4, 5};
  int answer = 0;
  PointInside kernel{.left = {cells, 3}, .right = {cells + 2, 2}, .reference = answer};
  kernel.cursor = &kernel.numbers[2];
  kernel.inNode = &kernel.list.back().value;
  kernel.letter = &kernel.brief[1];
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_EQ(answer, 19 + 'B');
  EXPECT_THAT(cells, ElementsAre(11, 12, 26, 8, 5));
  EXPECT_TRUE(kernel.left.data() == cells + 3 && kernel.cursor == kernel.numbers.data() + 4);
  EXPECT_TRUE(kernel.inNode == &kernel.map.at(7) && kernel.letter == &kernel.brief[2]);
}

int negated(int value) { return -value; }

struct RHIZOME_KERNEL ExchangeOwners {
  std::unique_ptr<Bead> sole = std::make_unique<Bead>(), none;
  std::shared_ptr<Bead> made = std::make_shared<Bead>(), again = made, adopted{new Bead};
  std::shared_ptr<int> alias{made, &made->value};
  std::weak_ptr<Bead> weak = adopted, expired;
  int (*function)(int) = negated;
  int (*noFunction)(int) = nullptr;

  void gpuMethod() {
    made->value = 3;
    sole->value = again->value + *alias + 10 * weak.expired() + 100 * expired.expired();
    sole.swap(none);
    again.swap(adopted);
    std::swap(function, noFunction);
  }
};

TEST(Graphs, SmartAndFunctionPointersMayBeExchanged) {
  ExchangeOwners kernel;
  const Bead* const sole = kernel.sole.get();
  const std::shared_ptr outsider = kernel.made;
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.none.get() == sole && sole->value == 106 && !kernel.sole);
  EXPECT_TRUE(kernel.adopted == outsider && kernel.again == kernel.weak.lock() && outsider.use_count() == 4);
  EXPECT_TRUE(kernel.noFunction == negated && !kernel.function);
}

struct Body {
  virtual ~Body() = default;
  int mass = 1;
};
struct Moving : virtual Body {
  int speed = 2;
};
struct Charged : virtual Body {
  int charge = 3;
};
struct Ion : Moving, Charged {
  std::vector<int> shells{4};
};

struct RHIZOME_KERNEL Accelerate {
  std::vector<std::unique_ptr<Charged>> particles;
  Moving* moving = nullptr;

  void gpuMethod() {
    for (const auto& particle : particles) particle->mass += particle->charge;
    moving->speed *= moving->mass;
    ++static_cast<Ion*>(moving)->shells[0];
  }
};

TEST(Graphs, VirtualBasesAreFoundByTheDynamicType) {
  Accelerate kernel;
  kernel.particles.push_back(std::make_unique<Charged>());
  kernel.particles.push_back(std::make_unique<Ion>());
  Ion& ion = dynamic_cast<Ion&>(*kernel.particles[1]);
  kernel.moving = &ion;
  EXPECT_TRUE(RunsLikeHost(kernel));
  EXPECT_TRUE(kernel.particles[0]->mass == 4 && ion.mass == 4 && ion.speed == 8 && ion.shells[0] == 5);
}

struct Account {
  std::mutex lock;
  std::function<int()> audit = [] { return 7; };
  int balance = 1;
  void* handle = &lock;
};

struct RHIZOME_KERNEL PayInterest {
  std::ostringstream log;
  std::vector<Account> accounts = std::vector<Account>(3);
  Bead* dangling = reinterpret_cast<Bead*>(8);

  void gpuMethod() { accounts[globalId()].balance *= 2; }
};

TEST(Graphs, UntouchedFieldsAreLeftAlone) {
  PayInterest kernel;
  kernel.log << "kept";
  const std::lock_guard held(kernel.accounts[1].lock);
  EXPECT_TRUE(RunsLikeHost(kernel, 3));
  const Account& account = kernel.accounts[1];
  EXPECT_TRUE(account.balance == 2 && account.audit() == 7 && account.handle == &account.lock);
  EXPECT_EQ(kernel.log.str(), "kept");
}

union Rank {
  Bead* holder;
  int number;
};

struct RHIZOME_KERNEL ReadUnion {
  std::vector<std::vector<Rank>> ranks;
  int first = 0;

  void gpuMethod() { first = ranks[1][0].number; }
};

TEST(Graphs, ATouchedFieldThatCannotBeCopiedIsRefusedByPath) {
  ReadUnion kernel{{{}, {Rank{.number = 1}}}};
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel); }), HasSubstr("ranks["));
  EXPECT_EQ(kernel.first, 0);
}

struct RHIZOME_KERNEL IndexRaw {
  int* samples = nullptr;
  std::vector<int> untouched = std::vector<int>(8, 3);
  int inlined[4] = {1, 2, 3, 4};

  void gpuMethod() { samples[globalId()] *= 2; }
};

TEST(Graphs, AnIndexedRawPointerMustLeadIntoAKnownArray) {
  IndexRaw kernel;
  kernel.samples = &kernel.untouched[5];
  EXPECT_TRUE(RunsLikeHost(kernel, 3));
  EXPECT_THAT(kernel.untouched, ElementsAre(3, 3, 3, 3, 3, 6, 6, 6));
  kernel.samples = kernel.inlined;
  EXPECT_TRUE(RunsLikeHost(kernel, 4));
  EXPECT_THAT(kernel.inlined, ElementsAre(2, 4, 6, 8));

  std::array<int, 4> elsewhere{1, 1, 1, 1};
  kernel.samples = elsewhere.data();
  EXPECT_THAT(messageOf<GraphError>([&] { testDevice().run(kernel, 4); }),
              AllOf(HasSubstr("samples"), HasSubstr("std::span")));
  EXPECT_THAT(elsewhere, ::testing::Each(1));
}

struct RHIZOME_KERNEL Disagree {
  std::map<std::string, std::shared_ptr<Bead>> beads{{"fig", std::make_shared<Bead>()}};

  void gpuMethod() { beads.begin()->second->value = onDevice(); }
};

TEST(Graphs, MatchesHostFailsWithThePathOfADifference) {
  const ::testing::AssertionResult result = MatchesHost(testDevice(), Disagree());
  EXPECT_FALSE(result);
  EXPECT_THAT(result.message(), HasSubstr("beads[\"fig\"]->value: expected 0, got 1"));
}

}  // namespace
}  // namespace rhizome::testing
