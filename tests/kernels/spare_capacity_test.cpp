// Parts of an array behind a raw pointer that hold no object when the launch starts.
#include <cstring>
#include <memory>
#include <span>

#include "tests/kernels/every_way.hpp"

namespace rhizome::testing::spare {

using SpareCapacity = EveryWay;
INSTANTIATE_TEST_SUITE_P(, SpareCapacity, allWays, nameOfWay);

/// Its spare capacity starts as garbage.
template <class T>
struct HandVector {
  static constexpr std::size_t capacity = 8;
  T* first = std::allocator<T>().allocate(capacity);
  T* last = first;

  HandVector() { std::memset(static_cast<void*>(first), 0xBE, capacity * sizeof(T)); }
  HandVector(const HandVector&) = delete;
  HandVector& operator=(const HandVector&) = delete;
  ~HandVector() {
    std::destroy(first, last);
    std::allocator<T>().deallocate(first, capacity);
  }

  void push(T value) { new (last++) T(std::move(value)); }
  void pop() { (--last)->~T(); }
  [[nodiscard]] std::span<T> all() const { return {first, last}; }
};

using Rows = HandVector<std::vector<int>>;

struct RHIZOME_KERNEL PushRows {
  Rows* rows = nullptr;
  void gpuMethod() const {
    rows->push({7});
    rows->push({8, 9});
  }
};

TEST_P(SpareCapacity, MayBeFilledByTheKernel) {
  Rows rows;
  rows.push({1});
  PushRows kernel{&rows};
  launch(kernel);
  EXPECT_THAT(rows.all(), ElementsAre(ElementsAre(1), ElementsAre(7), ElementsAre(8, 9)));
}

struct RHIZOME_KERNEL GrowLastRow {
  Rows* rows = nullptr;
  void gpuMethod() const { rows->last[-1].push_back(0); }
};

TEST(SpareCapacityOnAMirror, MayBeFilledByEitherSideInTurn) {
  Rows rows;
  rows.push({1});
  Mirror mirror(testDevice());
  mirror.run(PushRows{&rows});
  mirror.run(GrowLastRow{&rows});
  mirror.pull(rows);
  mirror.run(GrowLastRow{&rows});
  mirror.pull();
  rows.push({5});
  mirror.push(rows);
  mirror.run(GrowLastRow{&rows});
  mirror.pull();
  EXPECT_THAT(rows.all(), ElementsAre(ElementsAre(1), ElementsAre(7), ElementsAre(8, 9, 0, 0), ElementsAre(5, 0)));
}

struct RHIZOME_KERNEL PopRow {
  Rows* rows = nullptr;
  void gpuMethod() const { rows->pop(); }
};

TEST_P(SpareCapacity, MayGrow) {
  Rows rows;
  rows.push({1});
  rows.push({2});
  PopRow kernel{&rows};
  launch(kernel);
  EXPECT_THAT(rows.all(), ElementsAre(ElementsAre(1)));
}

struct RHIZOME_KERNEL PushShare {
  HandVector<std::shared_ptr<int>>* shares = nullptr;
  void gpuMethod() const { shares->push(shares->first[0]); }
};

TEST_P(SpareCapacity, HasNoShareInWhatItsDeadElementsOwned) {
  const auto number = std::make_shared<int>(3);
  HandVector<std::shared_ptr<int>> shares;
  shares.push(number);
  shares.push(number);
  shares.pop();
  PushShare kernel{&shares};
  launch(kernel);
  EXPECT_EQ(number.use_count(), 3);
}

struct RHIZOME_KERNEL CopyPointer {
  std::vector<char>* arena = nullptr;
  int** table = nullptr;
  void gpuMethod() const {
    table[2] = table[1];
    arena->back() = 1;
  }
};

TEST_P(SpareCapacity, MayLieInAnArrayOfBytes) {
  std::vector<char> arena(64);
  const auto number = std::make_unique<int>(3);
  CopyPointer kernel{&arena, new (arena.data()) int*[4]{number.get(), number.get()}};
  launch(kernel);
  EXPECT_TRUE(kernel.table[2] == number.get() && arena.back() == 1);
}

struct SmallVector {
  alignas(int*) char buffer[4 * sizeof(int*)]{};
  int** elements = reinterpret_cast<int**>(buffer);
};

struct RHIZOME_KERNEL UseSmallVector {
  SmallVector* small = nullptr;
  void gpuMethod() const { ++*(small->elements[2] = small->elements[1]); }
};

TEST_P(SpareCapacity, MayLieInABorrowedObject) {
  const auto number = std::make_unique<int>(3);
  SmallVector small;
  small.elements[0] = small.elements[1] = number.get();
  UseSmallVector kernel{&small};
  launch(kernel);
  EXPECT_TRUE(small.elements[2] == number.get() && *number == 4);
}

struct Header {
  Header* next;
  long count;
};

struct RHIZOME_KERNEL FillAfterHeader {
  Header* header = nullptr;
  long step = 1;
  void gpuMethod() const {
    long* const numbers = reinterpret_cast<long*>(header + 1);
    for (long index = 0; index < header->count; ++index) numbers[index] += step * index;
  }
};

TEST_P(SpareCapacity, MayHoldNumbersUnlessOneLooksLikeAPointer) {
  constexpr long count = 1024;
  const std::unique_ptr<void, decltype(&std::free)> block(std::calloc(2 + count, sizeof(long)), &std::free);
  FillAfterHeader kernel{new (block.get()) Header{nullptr, count}, 8};
  const std::span numbers(reinterpret_cast<long*>(kernel.header + 1), count);
  EXPECT_THAT(messageOf<GraphError>([&] { launch(kernel); }), HasSubstr("may be a pointer or a number"));
  EXPECT_EQ(numbers[100], 0);
  kernel.step = 1'000'000'007;
  launch(kernel);
  EXPECT_EQ(numbers[100], 100 * kernel.step);
}

}  // namespace rhizome::testing::spare
