// A mirror's variables may have vtable pointers, of which the host and the device each have their own form.
#include <variant>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::polymorphic_variables {

struct Counter {
  virtual ~Counter() = default;
  [[nodiscard]] virtual long step() const { return 1; }
  std::vector<long> counts = std::vector<long>(4);
  long launches = 0;
};

struct FastCounter : Counter {
  [[nodiscard]] long step() const override { return 10; }
};

/// Has a number where a `Counter` has its vtable pointer.
struct PlainCounter {
  [[nodiscard]] long step() const { return size; }
  long size = 100;
  std::vector<long> counts = std::vector<long>(4);
  long launches = 0;
};

/// Keeps the compiler from knowing the class.
[[gnu::noinline]] long stepOf(const Counter& counter) { return counter.step(); }

TEST(PolymorphicVariables, KeepTheirClassWhenAKernelMayHaveWrittenAnything) {
  struct {
    Counter first;
    FastCounter others[2];
  } all;
  Mirror mirror(testDevice());
  for (long round = 1; round <= 2; ++round) {
    mirror.run([&](std::size_t) {
      Counter& chosen = all.others[all.first.launches++];
      chosen.counts.push_back(chosen.step());
    });
    ASSERT_EQ(stepOf(all.first) + stepOf(all.others[0]) + stepOf(all.others[1]), 21);
    EXPECT_EQ(all.first.launches, round);
  }
  mirror.pull();
  EXPECT_THAT(all.others[1].counts, ElementsAre(0, 0, 0, 0, 10));
}

template <class Type>
long firstCountAfterALaunch(Mirror& mirror, Type& counter) {
  mirror.run([&](std::size_t i) { counter.counts[i] += counter.step(); }, 4);
  mirror.pull(counter.counts);
  return counter.counts[0];
}

TEST(PolymorphicVariables, MayTakeThePlaceOfOneOfAnotherClass) {
  std::variant<Counter, FastCounter, PlainCounter> place;
  Mirror mirror(testDevice());
  for (int round = 0; round < 2; ++round) {
    EXPECT_EQ(firstCountAfterALaunch<Counter>(mirror, place.emplace<Counter>()), 1);
    EXPECT_EQ(firstCountAfterALaunch<Counter>(mirror, place.emplace<FastCounter>()), 10);
    EXPECT_EQ(firstCountAfterALaunch(mirror, place.emplace<PlainCounter>()), 100);
  }
}

}  // namespace rhizome::testing::polymorphic_variables
