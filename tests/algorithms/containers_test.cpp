// Algorithms and closures on one mirror, while the host changes their containers.
#include <array>
#include <deque>
#include <list>
#include <map>
#include <random>
#include <rhizome/algorithm.hpp>
#include <string>
#include <vector>

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing::containers {

using Ints = std::vector<int>;
using Words = std::vector<std::string>;
using WordQueue = std::deque<std::string>;
using Table = std::map<int, int>;

/// `program` takes a mirror, and returns what it has computed.
template <class Program>
void expectAsOnHost(Program program) {
  Mirror onDevice(testDevice());
  Mirror onHost(Device::host());
  EXPECT_EQ(program(onDevice), program(onHost));
}

template <class Call>
void expectRefusal(const std::string& path, const char* reason, Call call) {
  EXPECT_THAT(messageOf<GraphError>(call), AllOf(HasSubstr('\'' + path + '\''), HasSubstr(reason)));
}

/// Too long to be stored inline.
std::string longWord(char letter) {
  std::string word(20, letter);
  return word;
}

// The tests share these few kernels.

struct Mark {
  void operator()(std::string& word) const { word += '!'; }
  void operator()(int& number) const { number += 10; }
  void operator()(char& letter) const { ++letter; }
};

struct IsOdd {
  bool operator()(const std::string& word) const { return word.size() % 2 == 1; }
  bool operator()(int number) const { return number % 2 == 1; }
};

template <class Container>
void markByClosure(Mirror& mirror, Container& elements) {
  mirror.run([&](std::size_t i) { Mark()(elements[i]); }, elements.size());
}

/// Depends on the order of the words.
template <class Container>
unsigned digestOf(Mirror& mirror, const Container& words) {
  unsigned digest = 0;
  mirror.run([&] {
    for (const std::string& word : words) digest = digest * 31 + word.size() + word[0];
  });
  return digest;
}

void increment(Mirror& mirror, Table& table) {
  mirror.run([&] {
    for (auto& [key, value] : table) value += key;
  });
}

void rekey(Table& table, int from, int to) {
  auto node = table.extract(from);
  node.key() = to;
  table.insert(std::move(node));
}

TEST(Containers, LeaveDestroyedElementsAlone) {
  for (const bool isPushed : {false, true})
    expectAsOnHost([&](Mirror& mirror) {
      Words words{"short", longWord('a')};
      for_each(mirror, words.begin(), words.end(), Mark());
      mirror.pull(words);
      words.pop_back();
      if (isPushed) mirror.push(words);
      Words other{longWord('b')};  // Its block may have the address of the freed one.
      markByClosure(mirror, other);
      markByClosure(mirror, words);
      mirror.pull();
      return std::pair(words, other);
    });
}

TEST(Containers, PullADequeThatTheHostHasSwapped) {
  expectAsOnHost([](Mirror& mirror) {
    WordQueue a{"one", "two", longWord('a')}, b{"x"};
    markByClosure(mirror, a);
    std::swap(a, b);
    for_each(mirror, a.begin(), a.end(), Mark());
    mirror.pull(a);
    mirror.pull(b);
    return std::pair(a, b);
  });
}

template <class Container>
auto pullEraseAndPush(Mirror& mirror) {
  Container captured{"x", longWord('a'), "y", longWord('b')}, swapped{"z"}, viewed = captured;
  markByClosure(mirror, captured);
  for_each(mirror, viewed.begin(), viewed.end(), Mark());
  std::swap(captured, swapped);
  for (Container* words : {&swapped, &viewed}) {
    mirror.pull(*words);
    words->erase(words->begin());
    mirror.push(*words);
    for_each(mirror, words->begin(), words->end(), Mark());
  }
  mirror.pull();
  return std::array{captured, swapped, viewed};
}

TEST(Containers, MayBePulledChangedAndPushed) {
  expectAsOnHost(pullEraseAndPush<Words>);
  expectAsOnHost(pullEraseAndPush<WordQueue>);
}

TEST(Containers, KeepWritesWhileAnOutputIsFilledAndShortened) {
  expectAsOnHost([](Mirror& mirror) {
    Words words{"ab", "c", longWord('d'), longWord('e'), "f", "gh"}, odd(6, longWord('o'));
    for (int round = 0; round < 3; ++round) {
      for_each(mirror, words.begin() + round + 1, words.end(), Mark());
      odd.resize(words.size());
      mirror.push(odd);
      const auto end = copy_if(mirror, words, odd.begin(), IsOdd());
      mirror.pull(odd);
      odd.erase(end, odd.end());
    }
    mirror.pull();
    return std::pair(words, odd);
  });
}

TEST(Containers, TakeNodesThatTheHostHasUsedAgain) {
  expectAsOnHost([](Mirror& mirror) {
    const std::array tables{Table{{6, 1}, {7, 2}, {8, 3}}, Table{{4, 4}, {5, 5}}};
    std::vector<Table> seen;
    Table table{{1, 10}, {2, 20}};
    const auto record = [&] {
      increment(mirror, table);
      mirror.pull(table);
      seen.push_back(table);
    };
    record();
    for (const Table& other : tables) table = other, record();
    rekey(table, 5, 0);
    record();
    return seen;
  });
}

TEST(Containers, LetANewKernelRunAfterListsWereSwapped) {
  expectAsOnHost([](Mirror& mirror) {
    std::list<std::string> a{"one", "two"}, b{"three"};
    const unsigned before = digestOf(mirror, a);
    Words words{"a", longWord('b')};
    digestOf(mirror, words);
    words.pop_back();
    a.swap(b);
    for_each(mirror, words.begin(), words.end(), Mark());
    return std::pair(before, digestOf(mirror, a));
  });
}

TEST(Containers, RefuseNewKeysOverResults) {
  Mirror mirror(testDevice());
  const Table other{{6, 1}, {7, 2}};
  Table table{{1, 0}, {2, 0}, {3, 0}};
  increment(mirror, table);
  table = other;
  expectRefusal("table", "both", [&] { increment(mirror, table); });
  expectRefusal("table", "both", [&] { mirror.pull(); });
  mirror.push(table);
  increment(mirror, table);
  mirror.pull();
  EXPECT_EQ(table, (Table{{6, 7}, {7, 9}}));

  // This leaves the map's own bytes as they were.
  for (int key = 10; key < 200; key += 10) table[key] = 0;
  increment(mirror, table);
  rekey(table, 180, 25);
  expectRefusal("table", "both", [&] { mirror.pull(table); });
}

TEST(Containers, AreFollowedAsTheRangeOfAnAlgorithm) {
  expectAsOnHost([](Mirror& mirror) {
    Ints sums;
    Ints numbers{1, 2, 3, 4};
    const auto record = [&] { sums.push_back(reduce(mirror, numbers)); };
    record();
    numbers = {100, 200};
    record();
    for_each(mirror, numbers, Mark());
    numbers.push_back(7);
    record();
    mirror.pull(numbers);
    numbers.resize(1);
    numbers.push_back(1000);
    record();
    return sums;
  });
}

TEST(Containers, AreNotSentAgainInASteadyLoop) {
  Mirror mirror(testDevice());
  Ints a(100, 1), b(100, 2);
  for (int round = 0; round < 4; ++round, std::swap(a, b)) {
    EXPECT_EQ(reduce(mirror, a), round % 2 == 0 ? 100 : 200);
    a[0] += 5;  // Only another transfer would show this.
  }
}

TEST(Containers, GiveTheirSpareCapacityBackToTheHost) {
  expectAsOnHost([](Mirror& mirror) {
    const Ints numbers{1, 2, 3};
    Ints odd(2);
    odd.reserve(8);
    copy_if(mirror, numbers, odd.begin(), IsOdd());
    mirror.pull(odd);
    odd.push_back(1000);
    return reduce(mirror, odd.begin(), odd.end());
  });
}

TEST(Containers, RefuseAnAssignmentOverResults) {
  Mirror mirror(testDevice());
  Ints numbers(8, 1);
  for_each(mirror, numbers, Mark());
  numbers = {7, 8, 9};
  expectRefusal("range", "both", [&] { mirror.pull(numbers); });
  expectRefusal("range", "both", [&] { mirror.pull(); });
  mirror.forget(numbers);

  std::string text = longWord('a');
  markByClosure(mirror, text);
  text = std::string("short");
  expectRefusal("elements", "both", [&] { mirror.pull(); });
  mirror.forget(text);

  for (Words words : {Words{"a", "bb", "ccc"}, Words{longWord('a'), longWord('b')}}) {
    markByClosure(mirror, words);
    words.erase(words.begin());
    expectRefusal("elements", "both", [&] { mirror.pull(); });
    mirror.forget(words);
  }
}

TEST(Containers, TakeAStringOfTheSameLength) {
  expectAsOnHost([](Mirror& mirror) {
    std::string text = longWord('a');
    text.resize(3);
    markByClosure(mirror, text);
    mirror.pull(text);
    text = std::string("klm");  // This copies the characters, and keeps the block.
    markByClosure(mirror, text);
    mirror.pull(text);
    return text;
  });
}

TEST(Containers, TellAReallocationFromAnAssignment) {
  Mirror mirror(testDevice());
  Words words{"a", longWord('b')};
  markByClosure(mirror, words);
  words = Words{"c", longWord('d'), "e"};
  markByClosure(mirror, words);
  words.insert(words.begin(), "f");
  expectRefusal("elements", "resized", [&] { mirror.pull(); });
}

TEST(Containers, MustBePulledForAnAlgorithmOnceAKernelHasSwappedThem) {
  Mirror mirror(testDevice());
  Ints a{1, 2}, b{10, 20};
  const auto swap = [&] { mirror.run([&] { a.swap(b); }); };
  swap();
  expectRefusal("a", "swapped", [&] { reduce(mirror, a); });
  mirror.pull();
  EXPECT_EQ(reduce(mirror, a.begin(), a.end()), 30);
  swap();
  expectRefusal("a", "swapped", [&] { reduce(mirror, a.begin(), a.end()); });
}

template <class Container>
auto eraseUnwritten(Mirror& mirror) {
  Container words{"a", longWord('b'), "cc", longWord('d'), "eee"};
  std::vector<unsigned> digests{digestOf(mirror, words)};
  for (const int index : {0, 2, 0}) {
    words.erase(words.begin() + index);
    digests.push_back(digestOf(mirror, words));
  }
  return digests;
}

TEST(Containers, AreSentAgainIfNoKernelHasWrittenThem) {
  expectAsOnHost(eraseUnwritten<Words>);
  expectAsOnHost(eraseUnwritten<WordQueue>);
}

/// Launches and host changes in a random order. It pulls before the host touches elements, and pushes afterwards.
template <class Container>
class RandomProgram {
 public:
  RandomProgram(Mirror& mirror, unsigned seed) : mirror_(mirror), dice_(seed) {}

  std::vector<Container> run() {
    std::array all{fresh(), fresh(), fresh()};
    for (int turn = 0; turn < 24; ++turn) {
      const std::size_t one = below(3);
      act(all[one], all[(one + 1 + below(2)) % 3]);
    }
    mirror_.pull();
    seen_.insert(seen_.end(), all.begin(), all.end());
    return seen_;
  }

 private:
  std::size_t below(std::size_t limit) { return dice_() % limit; }

  /// No two are equal, so an assignment never looks like a reallocation.
  std::string word() { return std::to_string(++wordCount_) + std::string(below(24), 'w'); }

  Container fresh() {
    Container words(below(20));
    std::ranges::generate(words, [this] { return word(); });
    return words;
  }

  template <class Change>
  void onHost(Container& words, Change change) {
    mirror_.pull(words);
    seen_.push_back(words);
    change();
    mirror_.push(words);
  }

  void act(Container& a, Container& b) {
    switch (below(12)) {
      case 0: markByClosure(mirror_, a); break;
      case 1: for_each(mirror_, a, Mark()); break;
      case 2: for_each(mirror_, a.begin() + static_cast<int>(below(a.size() + 1)), a.end(), Mark()); break;
      case 3: seen_.push_back({std::to_string(digestOf(mirror_, a))}); break;
      case 4: std::swap(a, b); break;
      case 5: a = fresh(); break;
      case 6: a = std::exchange(b, {}); break;
      case 7: onHost(a, [&] { a.push_back(word()); }); break;
      case 8: onHost(a, [&] { a.erase(a.begin(), a.begin() + static_cast<int>(below(a.size() + 1))); }); break;
      case 9: mirror_.pull(a), mirror_.forget(a); break;
      case 10: mirror_.pull(a), seen_.push_back(a); break;
      default: select(a, b);
    }
  }

  void select(Container& from, Container& to) {
    if constexpr (std::is_same_v<Container, Words>) {
      onHost(to, [&] { to.resize(from.size()); });
      const auto end = copy_if(mirror_, from, to.begin(), IsOdd());
      onHost(to, [&] { to.erase(end, to.end()); });
    }
  }

  Mirror& mirror_;
  std::mt19937 dice_;
  int wordCount_ = 0;
  std::vector<Container> seen_;
};

TEST(Containers, AgreeWithTheHostOverRandomPrograms) {
  for (unsigned seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) { return RandomProgram<Words>(mirror, seed).run(); }));
    EXPECT_NO_THROW(expectAsOnHost([&](Mirror& mirror) { return RandomProgram<WordQueue>(mirror, seed).run(); }));
  }
}

}  // namespace rhizome::testing::containers
