// Images and comparisons take the whole array behind a raw pointer.
#include <cstring>
#include <memory>
#include <span>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

/// A vector as people write it for themselves.
template <class T, bool isDeclared = false>
class HandVector {
 public:
  HandVector(std::initializer_list<T> values, std::size_t capacity)
      : first_(std::allocator<T>().allocate(capacity)),
        last_(std::uninitialized_copy(values.begin(), values.end(), first_)),
        limit_(first_ + capacity) {}
  HandVector(const HandVector&) = delete;
  HandVector& operator=(const HandVector&) = delete;
  ~HandVector() {
    std::destroy(first_, last_);
    std::allocator<T>().deallocate(first_, capacity());
  }

  [[nodiscard]] std::span<T> elements() const { return {first_, last_}; }
  [[nodiscard]] std::size_t capacity() const { return limit_ - first_; }
  void pop() { std::destroy_at(--last_); }

 private:
  T* first_;
  T* last_;
  T* limit_;
};

}  // namespace
}  // namespace rhizome::testing

template <class T>
struct rhizome::Arrays<rhizome::testing::HandVector<T, true>> {
  static auto of(const testing::HandVector<T, true>& vector) { return std::tuple(vector.elements()); }
};

namespace rhizome::testing {
namespace {

struct Label {
  const char* text = nullptr;
};

TEST(RawArrays, IncludeCStringsWhereverTheyLie) {
  const std::string onHeap = longText();
  const char onStack[] = "stack";
  static const char inVariable[] = "variable";
  for (const char* text : {"literal", "", onHeap.c_str(), onHeap.c_str() + 5, +onStack, +inVariable})
    EXPECT_STREQ(copyOf(Label{text})->text, text);
  EXPECT_STREQ(copyOf(Label{"two\0parts"})->text + 4, "parts");
  EXPECT_EQ(pathsOf(compare(Label{"table"}, Label{"tabby"})), "text[3] text[4]");
  EXPECT_TRUE(IsClean(compare(Label{"stack"}, Label{onStack})));
}

struct Grid {
  double** rows = nullptr;
};

TEST(RawArrays, MayLeadToMoreArrays) {
  std::vector<std::vector<double>> cells(2, {1, 2, 3});
  std::vector<double*> rows{cells[0].data(), cells[1].data()};
  const Grid grid{rows.data()};
  const auto copy = copyOf(grid);
  EXPECT_EQ(copy->rows[1][2], 3);
  copy->rows[1][2] = 4;
  EXPECT_EQ(pathsOf(compare(grid, *copy)), "rows[1][2]");
}

struct Place {
  const int* at = nullptr;
};

TEST(RawArrays, DifferInLength) {
  const std::vector<int> three(3);
  const std::vector<int> four(4);
  EXPECT_EQ(pathsOf(compare(Place{three.data()}, Place{four.data()})), "at");
}

TEST(RawArrays, LeaveOutTheNeighboursOfAContainersElement) {
  const std::vector<int> left{1, 2, 3};
  const std::vector<int> right{7, 2, 9, 9};
  EXPECT_TRUE(IsClean(compare(Place{&left[1]}, Place{&right[1]})));
  EXPECT_TRUE(sameBytes(serialize(Place{&left[1]}), serialize(Place{&right[1]})));
}

TEST(RawArrays, SkipElementsThatAreNotAlive) {
  HandVector<std::string> words({longText('a'), "b", longText('c'), longText('d')}, 6);
  words.pop();
  const auto copy = deserialize<decltype(words)>(serialize(words));
  EXPECT_THAT(copy->elements(), ::testing::ElementsAre(longText('a'), "b", longText('c')));
  EXPECT_EQ(copy->capacity(), 6U);
  EXPECT_TRUE(IsClean(compare(words, *copy)));
  copy->elements()[2][0] = '!';
  EXPECT_EQ(pathsOf(compare(words, *copy)), "first_[2]");
}

TEST(RawArrays, AreWhatTheirClassDeclares) {
  HandVector<int, true> left({1, 2, 3, 4}, 8);
  HandVector<int, true> right({1, 2, 3, 5}, 8);
  left.pop();
  right.pop();
  EXPECT_TRUE(IsClean(compare(left, right)));
  EXPECT_TRUE(sameBytes(serialize(left), serialize(right)));
  const auto copy = copyOf(left);
  EXPECT_THAT(copy->elements(), ::testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(copy->capacity(), 8U);
}

struct Owners {
  std::unique_ptr<int[]> numbers = std::make_unique<int[]>(3);
  std::unique_ptr<std::string[]> words = std::make_unique<std::string[]>(3);
  std::shared_ptr<double[]> shared{new double[3]()};
  std::shared_ptr<std::string[]> made = std::make_shared<std::string[]>(3, longText());
};

TEST(RawArrays, BelongToSmartPointers) {
  Owners owners;
  owners.numbers[2] = 1;
  owners.words[2] = longText();
  owners.shared[2] = 2;
  const auto copy = copyOf(owners);
  EXPECT_TRUE(copy->numbers[2] == 1 && copy->words[2] == longText() && copy->shared[2] == 2);
  copy->numbers[1] = 1;
  copy->words[1] = "w";
  copy->shared[1] = 1;
  EXPECT_EQ(std::exchange(copy->made[2], ""), longText());
  EXPECT_EQ(pathsOf(compare(owners, *copy)), "made[2] numbers[1] shared[1] words[1]");
  copy->words.reset();
}

struct Chained {
  int value;
  Chained* next;
};

TEST(RawArrays, MayBeFollowedByOtherData) {
  struct Outer {
    Chained link{1, nullptr};
    long numbers[4]{12345678, 42, 3, 4};
  };
  const auto outer = std::make_unique<Outer>();
  const std::array<Chained*, 1> holder{&outer->link};
  const auto copy = copyOf(holder);
  EXPECT_EQ(reinterpret_cast<Outer*>(copy->front())->numbers[1], 42);
}

struct OpenText {
  int length;
  char letters[1];
};

TEST(RawArrays, MayRunOnFromALastMember) {
  const std::unique_ptr<void, decltype(&std::free)> block(std::calloc(2, sizeof(OpenText)), &std::free);
  const auto lettersOf = [](void* text) { return static_cast<char*>(text) + offsetof(OpenText, letters); };
  std::ranges::copy("0123456789", lettersOf(block.get()));
  const auto copy = copyOf(std::array{static_cast<OpenText*>(block.get())});
  EXPECT_STREQ(lettersOf(copy->front()), "0123456789");
}

TEST(OverlappingViews, AreCopiedAndComparedWhole) {
  std::vector<std::string> words(100, "word");
  words.back() = longText();
  std::vector<std::span<std::string>> windows;
  for (const std::size_t start : {40, 0, 80, 20, 60, 10, 50, 30, 70})
    windows.push_back(std::span(words).subspan(start, 20));
  const auto copy = copyOf(windows);
  EXPECT_EQ((*copy)[2].data() - (*copy)[1].data(), 80);
  EXPECT_EQ((*copy)[2].back(), longText());
  (*copy)[4][15] = "other";
  EXPECT_EQ(compare(windows, *copy).differenceCount(), 1U);
}

}  // namespace
}  // namespace rhizome::testing
