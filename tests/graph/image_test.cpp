// An image's bytes depend only on the graph's values, and no other bytes are accepted as an image.
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <unordered_map>
#include <variant>

#include "runtime/support/thread_pool.hpp"
#include "tests/graph/copies.hpp"

namespace rhizome::testing {
namespace {

struct Gappy {
  char tag;
  long amount;
  unsigned bits : 3;
  std::optional<long> absent;
  std::variant<char, long> narrow;
  std::string brief;

  Gappy() : tag('t'), amount(1), bits(5), narrow('n'), brief("abc") {}  // NOLINT(modernize-use-default-member-init)
};

Image imageOverGarbage(int garbage) {
  alignas(Gappy) std::byte storage[2 * sizeof(Gappy)];
  std::memset(storage, garbage, sizeof storage);
  const std::span objects(new (storage) Gappy[2], 2);
  Image image = serialize(objects);
  std::destroy(objects.begin(), objects.end());
  return image;
}

TEST(Images, HoldNoPaddingGarbage) { EXPECT_TRUE(sameBytes(imageOverGarbage(0), imageOverGarbage(0xff))); }

struct Part {
  virtual ~Part() = default;
  int size = 1;
};

struct Everything {
  std::vector<int> numbers{1, 2, 3};
  std::vector<bool> flags{true, false};
  std::string brief = "abc", lengthy = longText();
  std::map<int, std::string> map{{1, "a"}, {2, "b"}, {3, "c"}, {4, "d"}};
  std::unordered_map<int, int> table{{1, 2}, {3, 4}};
  std::list<int> list{1, 2};
  std::deque<long> queue{1, 2};
  std::shared_ptr<Part> shared = std::make_shared<Part>();
  std::weak_ptr<Part> weak = shared;
  std::unique_ptr<Part> sole = std::make_unique<Part>();
  int* inside = &list.back();
  Everything* self = this;
  int (*function)() = [] { return 1; };
};

TEST(Images, HoldNoHostAddress) {
  const Everything graph;
  const Image image = serialize(graph);
  const void* vtable = nullptr;
  std::memcpy(&vtable, static_cast<const void*>(graph.sole.get()), sizeof vtable);
  // Addresses in the stack, the heap and the program. Any other address there shares their upper half.
  for (const void* address : {static_cast<const void*>(&graph), static_cast<const void*>(graph.inside), vtable,
                              reinterpret_cast<const void*>(graph.function)}) {
    const auto upperHalf = std::as_bytes(std::span(&address, 1)).subspan(3, 5);
    EXPECT_TRUE(std::ranges::search(image.bytes(), upperHalf).empty()) << address;
  }
}

TEST(Images, OfEqualGraphsAreEqual) {
  const Everything plain;
  const auto worn = std::make_unique<Everything>();
  worn->numbers.resize(100, 9);
  worn->numbers.resize(3);
  worn->flags.resize(200, true);
  worn->flags.resize(2);
  worn->brief = longText();
  worn->brief = "abc";
  worn->lengthy.reserve(500);
  worn->map.clear();
  for (const int key : {4, 3, 2, 1}) worn->map[key] = plain.map.at(key);
  worn->queue.push_back(9);
  worn->queue.pop_back();
  const std::shared_ptr outsider = worn->shared;
  const std::weak_ptr watcher = worn->shared;
  EXPECT_TRUE(sameBytes(serialize(plain), serialize(*worn)));

  ++worn->shared->size;
  EXPECT_FALSE(sameBytes(serialize(plain), serialize(*worn)));
}

/// Large enough to be cut into many parts, and for its nodes to be listed by several threads.
struct Large {
  std::vector<double> numbers = std::vector<double>(100'000, 0.5);
  std::map<int, short> map;
  std::unordered_map<int, short> table;
  std::deque<std::shared_ptr<int>> shared;

  explicit Large(int step) {
    constexpr int count = 33'013;
    for (int index = 0; index < count; ++index) map[index * step % count] = table[index] = 1;
    for (int index = 0; index < 9000; ++index)
      shared.push_back(index % 3 == 2 ? shared[index / 2] : std::make_shared<int>(index));
  }
};

TEST(Images, DoNotDependOnTheNumberOfThreads) {
  const Large rising(1);
  const Image image = serialize(rising);
  const auto copy = deserialize<Large>(image);
  EXPECT_TRUE(copy->numbers == rising.numbers && copy->map == rising.map && rising.table == copy->table);
  EXPECT_TRUE(copy->shared[8999] == copy->shared[4499] && *copy->shared[8998] == 8998);
  const runtime::SerialScope oneThread;
  EXPECT_TRUE(sameBytes(image, serialize(Large(77))));
}

TEST(Images, DoNotDependOnWhereObjectsLie) {
  int cells[3] = {7, 7, 7};
  const Image neighbours = serialize(std::vector{&cells[0], &cells[1]});
  EXPECT_TRUE(sameBytes(neighbours, serialize(std::vector{&cells[1], &cells[0]})));
  EXPECT_TRUE(sameBytes(neighbours, serialize(std::vector{&cells[0], &cells[2]})));
}

TEST(Images, AreRefusedIfCutOrExtended) {
  const Image image = serialize(Everything());
  for (std::size_t size = 0; size < image.bytes().size(); ++size)
    EXPECT_THROW((void)deserialize<Everything>(Image(image.bytes().first(size))), GraphError) << size;
  std::vector<std::byte> longer(image.bytes().begin(), image.bytes().end());
  longer.emplace_back();
  EXPECT_THROW((void)deserialize<Everything>(Image(longer)), GraphError);
}

TEST(Images, AreRefusedIfAnyByteIsAltered) {
  const Image image = serialize(Everything());
  for (std::size_t at = 0; at < image.bytes().size(); ++at) {
    std::vector<std::byte> altered(image.bytes().begin(), image.bytes().end());
    altered[at] ^= std::byte{1} << (at % 8);
    EXPECT_THROW((void)deserialize<Everything>(Image(altered)), GraphError) << at;
  }
}

TEST(Images, AreRefusedIfForeign) {
  struct Metres {
    double value = 1;
  };
  struct Feet {
    double value = 1;
  };
  EXPECT_THAT(messageOf<GraphError>([] { (void)deserialize<Feet>(serialize(Metres())); }), HasSubstr("Feet"));
  EXPECT_THROW((void)deserialize<Feet>(Image(std::vector<std::byte>(4096))), GraphError);
}

}  // namespace
}  // namespace rhizome::testing
