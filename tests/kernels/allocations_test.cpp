// A raw pointer, a reference or a view reaches the whole allocation that it points into, by whatever route.
#include <atomic>
#include <cstring>
#include <memory>
#include <numeric>
#include <span>
#include <string>
#include <thread>
#include <tuple>

#include "tests/kernels/every_way.hpp"

namespace rhizome::testing {
namespace {

using Allocations = EveryWay;
INSTANTIATE_TEST_SUITE_P(, Allocations, allWays, nameOfWay);

/// Past the size from which an array skips the staging buffer.
constexpr std::size_t manyInts = 100'000;

std::vector<int> countingUp(std::size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

struct RHIZOME_KERNEL AddId {
  int* values = nullptr;
  void gpuMethod() const { values[globalId()] += static_cast<int>(globalId()); }
};

int globalCells[64];

TEST_P(Allocations, AreHeapBlocksAndVariables) {
  std::vector<int> outside(manyInts, 1);
  const std::unique_ptr<int[]> made(new int[64]());
  const std::unique_ptr<int, decltype(&std::free)> fromC(static_cast<int*>(std::calloc(64, sizeof(int))), std::free);
  std::ranges::fill(globalCells, 0);
  for (int* const start : {outside.data(), made.get(), fromC.get(), +globalCells}) {
    const int before = start[0];
    AddId kernel{start + 4};
    launch(kernel, 60);
    EXPECT_TRUE(start[3] == before && start[5] == before + 1 && start[63] == before + 59);
  }
}

struct RHIZOME_KERNEL ByEveryRoute {
  short* byOutParameter = nullptr;
  unsigned short* swapped = nullptr;
  unsigned* tied = nullptr;
  float* inContainer = nullptr;
  std::atomic<double*> atomic = nullptr;
  long* asInteger = nullptr;
  unsigned long* asBytes = nullptr;
  long long& referred;
  double sum = 0;

  void choose(short*& chosen) const { chosen = byOutParameter; }
  void gpuMethod() {
    short* first = nullptr;
    choose(first);
    unsigned short* second = nullptr;
    std::swap(second, swapped);
    unsigned* third = nullptr;
    std::tie(third) = std::tuple(tied);
    const std::vector<float*> fourth{inContainer};
    unsigned long* fifth = nullptr;
    std::memcpy(static_cast<void*>(&fifth), static_cast<const void*>(&asBytes), sizeof fifth);
    const auto* sixth = reinterpret_cast<const long*>(reinterpret_cast<std::uintptr_t>(asInteger) + 9 * sizeof(long));
    sum = first[9] + second[9] + third[9] + fourth[0][9] + atomic.load()[9] + static_cast<double>(fifth[9]) +
          static_cast<double>(*sixth + (&referred)[9]);
  }
};

TEST_P(Allocations, AreReachedByEveryRoute) {
  std::tuple<std::vector<short>, std::vector<unsigned short>, std::vector<unsigned>, std::vector<float>,
             std::vector<double>, std::vector<long>, std::vector<unsigned long>, std::vector<long long>>
      arrays;
  std::apply([](auto&... array) { ((array.resize(10), array.back() = 1), ...); }, arrays);
  auto& [a, b, c, d, e, f, g, h] = arrays;
  ByEveryRoute kernel{a.data(), b.data(), c.data(), d.data(), e.data(), f.data(), g.data(), h[0]};
  launch(kernel);
  EXPECT_EQ(kernel.sum, 8);
}

struct Named {
  std::string name;
  int* score = nullptr;
};

struct RHIZOME_KERNEL OwnArrays {
  std::unique_ptr<int[]> numbers = std::make_unique<int[]>(4);
  std::unique_ptr<Named[]> named = std::make_unique<Named[]>(4);
  std::shared_ptr<int[]> shared = std::make_shared<int[]>(4);
  int** rows = nullptr;
  const Named* others = nullptr;

  void gpuMethod() const {
    const auto i = globalId();
    numbers[i] = static_cast<int>(named[i].name.size() + others[i].name.size());
    shared[static_cast<std::ptrdiff_t>(i)] = rows[i][2] + *others[i].score;
  }
};

TEST_P(Allocations, MayHoldObjectsWithPointers) {
  int score = 100;
  std::vector<Named> others(6, {std::string(30, 'o'), &score});
  others.resize(4);  // Destroyed elements follow the live ones.
  std::vector<std::vector<int>> cells(4, {1, 2, 3});
  const std::unique_ptr<int*[]> rows(new int*[8]);  // The last four are never initialized.
  std::memset(static_cast<void*>(rows.get()), 0x5A, 8 * sizeof(int*));
  for (std::size_t row = 0; row < 4; ++row) rows[row] = cells[row].data();
  OwnArrays kernel{.rows = rows.get(), .others = others.data()};
  kernel.named[3].name = std::string(40, 'n');
  launch(kernel, 4);
  EXPECT_TRUE(kernel.numbers[0] == 30 && kernel.numbers[3] == 70 && kernel.shared[3] == 103);
}

struct RHIZOME_KERNEL Regrow {
  std::unique_ptr<std::string[]> words = std::make_unique<std::string[]>(2);
  int* raw = new int[2]{1, 2};
  std::shared_ptr<long[]> dropped = std::make_shared<long[]>(3);

  void gpuMethod() {
    dropped.reset();
    auto longer = std::make_unique<std::string[]>(3);
    longer[2] = words[1] + std::string(20, 'x');
    longer[1] = longer[2];
    words = std::move(longer);
    int* const more = new int[3]{0, raw[1] + 1, raw[1]};
    delete[] std::exchange(raw, more);
  }
};

TEST_P(Allocations, MayBeReplacedAndLaunchedAgain) {
  Regrow kernel;
  launch(kernel);
  launch(kernel);
  EXPECT_TRUE(kernel.words[2].size() == 40 && kernel.raw[1] == 4 && kernel.raw[2] == 3 && !kernel.dropped);
  delete[] kernel.raw;
}

struct RHIZOME_KERNEL FromTheEnd {
  std::shared_ptr<long[]> used = std::make_shared<long[]>(4, 1);
  std::shared_ptr<long[]> unused = std::make_shared<long[]>(4, 1);
  long* end = used.get() + 4;
  std::span<long> empty{end, 0};
  void* untyped = end;
  long* otherEnd = unused.get() + 4;
  long length = 0;

  void gpuMethod() {
    end[-1] = 4;
    empty.data()[-2] = 3;
    static_cast<long*>(untyped)[-3] = 2;
    otherEnd[-4] = used.use_count() + 6;
    length = end - used.get();
  }
};

TEST_P(Allocations, EndWhereTheirControlBlockStarts) {
  FromTheEnd kernel;
  launch(kernel);
  EXPECT_THAT(std::span(kernel.used.get(), 4), ElementsAre(1, 2, 3, 4));
  EXPECT_TRUE(kernel.unused[0] == 7 && kernel.length == 4 && kernel.end == kernel.used.get() + 4);
}

struct Record {
  std::vector<int> list{5, 6};
  std::string word = "abc";
  std::optional<std::array<int, 4>> maybe = std::array{0, 0, 0, 0};
  int numbers[4]{};
};

struct RHIZOME_KERNEL IntoUnnamedMember {
  Record record;
  char* letters = record.word.data();
  int* optional = record.maybe->data();
  int* end = std::end(record.numbers);

  void gpuMethod() const {
    letters[2] = 'z';
    optional[3] = 8;
    end[-3] = 9;
  }
};

TEST_P(Allocations, MayBeMembersThatTheKernelDoesNotName) {
  IntoUnnamedMember kernel;
  launch(kernel);
  EXPECT_TRUE(kernel.record.word == "abz" && kernel.record.maybe->back() == 8 && kernel.record.numbers[1] == 9);
}

struct RHIZOME_KERNEL SetNumber {
  int* numbers = nullptr;
  void gpuMethod() const { numbers[2] = 10; }
};

struct RHIZOME_KERNEL AddLetter {
  Record* record = nullptr;
  void gpuMethod() const { record->numbers[2] += record->word[0]; }
};

struct RHIZOME_KERNEL AddElement {
  Record* record = nullptr;
  void gpuMethod() const { record->numbers[2] += record->list[1]; }
};

TEST(AllocationsOnAMirror, MayLaterTurnOutToHoldPointers) {
  const auto record = std::make_unique<Record>();
  Mirror mirror(testDevice());
  mirror.run(SetNumber{record->numbers});
  mirror.run(AddLetter{record.get()});
  mirror.run(AddElement{record.get()});
  mirror.pull();
  EXPECT_EQ(record->numbers[2], 10 + 'a' + 6);
  EXPECT_THAT(record->list, ElementsAre(5, 6));
}

struct RHIZOME_KERNEL SetThroughData {
  std::span<char> slice;
  void gpuMethod() const { slice.data()[globalId()] = 'x'; }
};

TEST_P(Allocations, StayBehindIfTheyAreHugeAndOnlyASliceIsViewed) {
  const std::unique_ptr<char, decltype(&std::free)> huge(static_cast<char*>(std::calloc(1, 1 << 29)), &std::free);
  SetThroughData kernel{{huge.get() + 100, 10}};
  EXPECT_LT(launch(kernel, 10).bytesToDevice, 1U << 20);
  EXPECT_STREQ(kernel.slice.data(), "xxxxxxxxxx");
  EXPECT_THAT(messageOf<GraphError>([&] { launch(kernel, 12); }), HasSubstr("beyond what was sent"));
}

struct RHIZOME_KERNEL ThroughEmptyView {
  std::span<short> empty;
  const void* literal = "abc";
  void gpuMethod() const { *empty.data() = static_cast<unsigned char>(static_cast<const char*>(literal)[2]); }
};

TEST_P(Allocations, AreReachedByAnEmptyViewOrAVoidPointer) {
  std::vector<short> values(3);
  ThroughEmptyView kernel{std::span(values).subspan(1, 0)};
  launch(kernel);
  EXPECT_THAT(values, ElementsAre(0, 'c', 0));
}

struct RHIZOME_KERNEL BackFromOwnEnd {
  struct Unnamed {
    std::vector<int> list;
    Named entries[2];
  };
  Named* end = std::end(unnamed.entries);
  Unnamed unnamed = {};
  void gpuMethod() const { ++*end[-2].score; }
};

TEST_P(Allocations, MayEndWhereTheKernelDoes) {
  int score = 1;
  struct {
    BackFromOwnEnd kernel;
    std::array<std::uint64_t, 5> neighbour{0x1000, 1ULL << 47, 1ULL << 47};  // As a `Named`, it has a huge name.
  } frame;
  frame.kernel.unnamed.entries[0].score = &score;
  launch(frame.kernel);
  EXPECT_EQ(score, 2);
}

struct RHIZOME_KERNEL Distances {
  const int* first = nullptr;
  const int* last = nullptr;
  std::span<const int> head, tail;
  std::string_view word;
  const char* literal = "seventeen letters";
  std::array<long, 5> found{};

  void gpuMethod() {
    for (const int* next = first; next != last; ++next) ++found[0];
    found[1] = tail.data() - head.data();
    found[2] = head.data()[50];
    found[3] = static_cast<long>(std::strlen(word.data()));  // NOLINT(bugprone-suspicious-stringview-data-usage)
    found[4] = static_cast<long>(std::strlen(literal));
  }
};

TEST_P(Allocations, KeepDistancesAndTerminators) {
  const std::vector<int> values = countingUp(100);
  const std::string text(33, 'x');
  Distances kernel{globalCells, globalCells + 64, std::span(values).first(3), std::span(values).last(3), text};
  launch(kernel);
  EXPECT_THAT(kernel.found, ElementsAre(64, 97, 50, 33, 17));
}

struct RHIZOME_KERNEL SumOfSlice {
  std::span<const int> slice;
  const int* single = nullptr;
  std::vector<int> sums{0};
  void gpuMethod() { sums[0] = std::accumulate(slice.begin(), slice.end(), *single) + slice[1]; }
};

TEST_P(Allocations, AreNotSentWhereAKernelProvablyStays) {
  const std::vector<int> values = countingUp(manyInts);
  SumOfSlice kernel{std::span(values).subspan(10, 3), &values[500]};
  EXPECT_LT(launch(kernel).bytesToDevice, 20'000U);
  EXPECT_EQ(kernel.sums[0], 544);
}

struct Counted {
  mutable int reads = 0;
};

struct RHIZOME_KERNEL WriteThroughConst {
  std::span<const Counted> counted;
  std::span<const int> cast;
  std::span<const int> readOnly;
  void gpuMethod() const {
    ++counted[globalId()].reads;
    const_cast<int&>(cast[globalId()]) += readOnly[globalId()];
  }
};

TEST_P(Allocations, ComeBackThroughConstViews) {
  static constexpr std::array<int, manyInts> table{7};
  std::vector<Counted> counted(manyInts);
  std::vector<int> values(manyInts, 1);
  WriteThroughConst kernel{counted, values, table};
  launch(kernel, manyInts);
  EXPECT_TRUE(counted.back().reads == 1 && values.front() == 8 && values.back() == 1);
}

TEST_P(Allocations, OfUnknownExtentAreGuarded) {
  std::array<int, 8> onStack{5};
  AddId kernel{onStack.data() + 1};
  launch(kernel, 1);
  EXPECT_THAT(thrownBy<GraphError>([&] { launch(kernel, 2); }).what(),
              AllOf(HasSubstr("'values'"), HasSubstr("allocations_test.cpp:"), HasSubstr("std::span")));
  EXPECT_THAT(onStack, ElementsAre(5, 0, 0, 0, 0, 0, 0, 0));
}

struct RHIZOME_KERNEL WalkData {
  std::span<int> view;
  std::size_t count = 0;
  void gpuMethod() const {
    for (int* next = view.data(); next != view.data() + count; ++next) ++*next;
  }
};

TEST_P(Allocations, OfUnknownExtentServeAKernelThatStaysInItsView) {
  std::array<int, 4> onStack{};
  WalkData kernel{std::span(onStack).first(3), 3};
  launch(kernel);
  kernel.count = 4;
  EXPECT_THROW(launch(kernel), GraphError);
  EXPECT_THAT(onStack, ElementsAre(1, 1, 1, 0));
}

template <class Derived>
struct RHIZOME_KERNEL StaticBase {  // NOLINT(bugprone-crtp-constructor-accessibility): the test uses the base alone.
  int value = 1;
  void gpuMethod() { static_cast<Derived*>(this)->cells[globalId()] = value; }
};

struct StaticDerived : StaticBase<StaticDerived> {
  std::array<int, 4> cells{};
};

TEST_P(Allocations, RefuseABaseThatIsLaunchedInPlaceOfItsObject) {
  StaticDerived whole;
  StaticBase<StaticDerived>& base = whole;
  EXPECT_THAT(thrownBy<GraphError>([&] { launch(base, 4); }).what(), HasSubstr("the kernel object"));
  launch(whole, 4);
  EXPECT_THAT(whole.cells, ElementsAre(1, 1, 1, 1));
}

struct SmallVector {
  alignas(Named) std::byte storage[3 * sizeof(Named)]{};
  Named* first = reinterpret_cast<Named*>(storage);
};

struct RHIZOME_KERNEL SumOfSmall {
  SmallVector small;
  std::size_t letters = 0;
  void gpuMethod() { letters = small.first[0].name.size() + std::strlen(small.first[1].name.c_str()); }
};

TEST_P(Allocations, MayBeArraysOfBytes) {
  SumOfSmall kernel;
  std::uninitialized_fill_n(kernel.small.first, 2, Named{std::string(25, 's')});
  launch(kernel);
  EXPECT_EQ(kernel.letters, 50U);
  std::destroy_n(kernel.small.first, 2);
}

TEST(SharedAllocations, AreVerifiedWhole) {
  std::vector<int> values(100);
  EXPECT_TRUE(RunsLikeHost(AddId{values.data()}, 100));
  EXPECT_EQ(values, countingUp(100));
}

TEST(SharedAllocations, KeepWhatTheHostWritesElsewhereInThem) {
  std::vector<int> values(manyInts);
  Mirror mirror(testDevice());
  mirror.run(WalkData{std::span(values).first(2), 2});
  values[2] = 10;
  values.back() = 20;
  mirror.run(WalkData{std::span(values).subspan(2, 1), 1});
  mirror.pull();
  EXPECT_TRUE(values[1] == 1 && values[2] == 11 && values.back() == 20);
}

TEST(SharedAllocations, KeepWhatAnotherThreadWritesMeanwhile) {
  std::vector<int> values(manyInts);
  std::atomic<bool> isDone = false;
  int added = 0;
  std::thread other([&] {
    for (; !isDone; ++added) ++std::atomic_ref(values[1]);
  });
  for (int round = 0; round < 20; ++round) testDevice().run(WalkData{std::span(values).first(1), 1});
  isDone = true;
  other.join();
  EXPECT_TRUE(values[0] == 20 && values[1] == added);
}

TEST(SharedAllocations, ArePushedAndPulledThroughTheirPointer) {
  std::vector<int> values(10);
  AddId kernel{values.data()};
  Mirror mirror(testDevice());
  mirror.run(kernel, 10);
  mirror.pull(kernel);
  values[9] += 100;
  mirror.push(kernel);
  mirror.run(kernel, 10);
  mirror.pull(values);
  EXPECT_EQ(values[9], 118);
}

TEST(SharedAllocations, LeaveAMirrorWhenTheHostFreesThem) {
  Mirror mirror(testDevice());
  for (int round = 0; round < 3; ++round) {
    std::vector<int> values(10, 100 * round);  // Likely where the last one was.
    mirror.run(AddId{values.data()}, 10);
    mirror.pull();
    EXPECT_EQ(values[9], 100 * round + 9);
  }
}

}  // namespace
}  // namespace rhizome::testing
