// Every kind of field that is a value survives a round trip, alone and nested, and needs nothing of the original.
#include <array>
#include <atomic>
#include <bitset>
#include <cmath>
#include <complex>
#include <deque>
#include <forward_list>
#include <list>
#include <map>
#include <optional>
#include <queue>
#include <random>
#include <set>
#include <stack>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <variant>

#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

/// Copies a default `T`, which is gone by the time that its copy is checked against another.
template <class T>
Graph<T> checkedCopy() {
  Graph<T> copy = copyOf(T());
  EXPECT_TRUE(*copy == T());
  return copy;
}

struct Scalars {
  enum class Colour : std::uint8_t { Red, Green = 200 };
  struct alignas(64) Aligned {
    char tag = 'a';
    bool operator==(const Aligned&) const = default;
  };

  bool yes = true;
  std::int8_t tiny = -128;
  char16_t unit = u'é';
  std::int64_t lowest = INT64_MIN;
  std::uint64_t highest = UINT64_MAX;
  float denormal = 1e-45F;
  double negativeZero = -0.0;
  Colour colour = Colour::Green;
  int low : 3 = -4;
  unsigned : 2;
  std::uint64_t wide : 41 = 1ULL << 40;
  short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  Aligned aligned;
  std::vector<Aligned> alignedOnHeap{{'b'}, {'c'}};
  float3 direction{1, 2, 3};
  int Aligned::* noMember = nullptr;
  bool Scalars::* member = &Scalars::yes;

  bool operator==(const Scalars&) const = default;
};

TEST(RoundTrip, Scalars) {
  const auto copy = checkedCopy<Scalars>();
  EXPECT_TRUE(std::signbit(copy->negativeZero));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(copy->alignedOnHeap.data()) % 64, 0U);
}

TEST(RoundTrip, TheRootMayBeOfAnyType) {
  const int table[2] = {4, 5};
  EXPECT_EQ(*copyOf(7), 7);
  EXPECT_EQ((*copyOf(table))[1], 5);
  EXPECT_EQ(**copyOf(&table[0]), 4);
  EXPECT_EQ(*copyOf(longText()), longText());
  EXPECT_TRUE(RoundTrips(std::monostate()));
}

struct Wrappers {
  using Choice = std::variant<std::monostate, int, std::string>;

  std::array<std::string, 2> array{"a", longText()};
  std::array<int, 0> nothing{};
  std::pair<char, std::string> pair{'p', longText()};
  std::tuple<char, std::monostate, std::string, double> tuple{'t', {}, longText(), 0.5};
  std::optional<std::string> present = longText(), absent;
  std::optional<std::optional<int>> halfPresent{std::in_place};
  Choice choices[4] = {{}, 7, "short", longText()};
  std::complex<double> complex{1, -2};
  std::bitset<130> bits = std::bitset<130>(5).set(129);
  std::mt19937 engine{42};

  bool operator==(const Wrappers&) const = default;
};

TEST(RoundTrip, Wrappers) { EXPECT_EQ(checkedCopy<Wrappers>()->engine(), std::mt19937(42)()); }

TEST(RoundTrip, Atomics) {
  struct Counters {
    std::atomic<int> count = 3;
    std::atomic<double> sum = 0.5;
    std::atomic<Counters*> self = this;
  };
  const auto copy = copyOf(Counters());
  EXPECT_TRUE(copy->count == 3 && copy->sum == 0.5 && copy->self == copy.get());
}

struct Sequences {
  std::vector<int> empty;
  std::vector<std::vector<short>> jagged{{1}, {}, {2, 3}};
  std::vector<bool> noFlags, wholeWord = std::vector<bool>(64, true), flags = std::vector<bool>(131, true);
  std::vector<std::string> strings{"", std::string(15, 's'), std::string(16, 'l'), std::string("a\0b", 3)};
  std::u32string brief = U"abc", lengthy = U"abcd";
  std::deque<int> noQueue, wholeChunk = std::deque<int>(128, 1), queue = std::deque<int>(300, 2);
  std::list<std::string> noList, list{"a", longText()};
  std::forward_list<int> noChain, chain{1, 2, 3};
  std::stack<int> stack{queue};
  std::queue<int> line{queue};

  Sequences() {
    flags[70] = false;
    for (int i = 0; i < 200; ++i) queue.push_front(i);
  }
  bool operator==(const Sequences&) const = default;
};

TEST(RoundTrip, Sequences) {
  const auto copy = checkedCopy<Sequences>();
  Sequences twin;
  for (Sequences* each : {copy.get(), &twin}) {
    for (int i = 0; i < 2000; ++i) {
      each->empty.push_back(i);
      each->flags.push_back(i % 3 == 0);
      each->strings[i % 4] += 'x';
      each->noQueue.push_front(i);
      each->wholeChunk.push_back(i);
      each->queue.insert(each->queue.begin() + i / 2, i);
    }
    each->list.reverse();
    each->noList.splice(each->noList.end(), each->list);
    each->chain.pop_front();
  }
  EXPECT_TRUE(*copy == twin);
}

TEST(RoundTrip, APriorityQueueKeepsItsHeap) {
  std::priority_queue<int> heap;
  for (const int value : {3, 9, 1}) heap.push(value);
  const auto copy = copyOf(heap);
  copy->pop();
  EXPECT_EQ(copy->top(), 3);
}

struct Associations {
  std::map<int, int> noMap, map;
  std::multimap<int, int> multimap{{1, 9}, {1, 7}, {0, 8}, {1, 8}};
  std::set<std::string, std::greater<>> set{"a", "b", longText()};
  std::multiset<int> multiset{2, 2, 1};
  std::unordered_map<int, int> noTable, table;
  std::unordered_multimap<int, int> multitable{{1, 9}, {1, 7}, {0, 8}};
  std::unordered_set<std::string> words{"a", "b", longText()};  // Its nodes cache their hashes.
  std::unordered_multiset<int> bag{2, 2, 1};

  Associations() {
    for (int i = 0; i < 100; ++i) map[i * 37 % 101] = table[i * 37] = i;
  }
  bool operator==(const Associations&) const = default;
};

TEST(RoundTrip, Associations) {
  const auto copy = checkedCopy<Associations>();
  Associations twin;
  EXPECT_TRUE(twin == *copy);  // This way round, it is the copy's hash tables that are searched.
  for (Associations* each : {copy.get(), &twin}) {
    for (int i = 0; i < 300; ++i) {
      each->map.erase(i * 7 % 101);
      each->table.erase(i * 74);
      each->noMap[i] = each->map[i * 13 % 211] = each->noTable[i] = each->table[i] = i;
    }
    each->words.erase("a");
    each->bag.erase(2);
  }
  EXPECT_TRUE(*copy == twin && twin == *copy);
}

TEST(RoundTrip, TreesOfEverySmallSizeStayBalanced) {
  std::map<int, int> tree;
  for (int size = 0; size < 35; tree[size++] = 0) {
    const auto copy = copyOf(tree);
    // Erasing leans on the colours, and follows a null link if they are wrong.
    for (int key = 0; key < size; ++key) EXPECT_EQ(copy->erase((key + size / 2) % size), 1U);
    EXPECT_TRUE(copy->empty());
  }
}

struct Nested {
  using Leaf = std::variant<std::vector<bool>, std::list<std::optional<std::string>>>;

  std::map<std::string, std::deque<std::pair<int, Leaf>>> index{
      {"a", {{1, std::vector{true, false}}, {2, std::list<std::optional<std::string>>{"b", {}, longText()}}}},
      {longText(), {}}};
  std::optional<std::unordered_map<int, std::vector<Nested>>> more;

  bool operator==(const Nested&) const = default;
};

TEST(RoundTrip, KindsNestInAnyOrder) {
  Nested nested;
  nested.more.emplace()[1].resize(2);
  nested.more->at(1)[1].more.emplace()[2].resize(1);
  EXPECT_TRUE(*copyOf(nested) == nested);
}

}  // namespace
}  // namespace rhizome::testing
