// One class for each kind of field. The images in `stored` were made from these as they are constructed, so a class
// here may change only as an image allows, and its values not at all.
#pragma once

#include <any>
#include <array>
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <condition_variable>
#include <deque>
#include <filesystem>
#include <forward_list>
#include <functional>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <memory_resource>
#include <mutex>
#include <optional>
#include <queue>
#include <random>
#include <rhizome/rhizome.hpp>
#include <set>
#include <shared_mutex>
#include <span>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <valarray>
#include <variant>

namespace kinds {

inline std::string lengthy(char letter) { return std::string(24, letter); }

enum class Colour : std::uint8_t { Red, Green = 200 };

struct PlainData {
  union Either {
    std::int32_t whole;
    float real;
  };

  bool yes = true;
  std::int8_t tiny = -128;
  char16_t unit = u'é';
  std::int64_t lowest = INT64_MIN;
  unsigned __int128 huge = static_cast<unsigned __int128>(3) << 100;
  _Float16 half = 1.5;
  double negativeZero = -0.0;
  Colour colour = Colour::Green;
  int low : 3 = -4;
  std::uint64_t wide : 41 = 1ULL << 40;
  short grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  Either either{7};
  rhizome::float3 direction{1, 2, 3};
  RHIZOME_TRANSIENT std::string cache;
};

struct Wrappers {
  std::array<std::string, 2> array{"a", lengthy('b')};
  std::array<int, 0> nothing{};
  std::pair<char, bool> pair{'p', true};
  std::tuple<char, std::monostate, std::string> tuple{'t', {}, lengthy('t')};
  std::optional<std::string> present = lengthy('o'), absent;
  std::variant<std::monostate, int, std::string> choices[3] = {{}, 7, lengthy('v')};
  std::complex<double> complex{1, -2};
  std::atomic<int> atomic = 3;
  std::bitset<70> bits = std::bitset<70>(5).set(69);
  std::minstd_rand engine{42};
  std::chrono::milliseconds duration{250};
};

struct Sequences {
  std::vector<std::vector<short>> jagged{{1}, {}, {2, 3}};
  std::vector<bool> flags{true, false, true};
  std::vector<std::string> strings{"", "short", lengthy('s')};
  std::u32string wide = U"abcd";
  std::valarray<double> numbers{1, 2};
  std::deque<std::array<int, 50>> deque{{1}, {2}, {3}};
  std::list<std::string> list{"a", lengthy('l')};
  std::forward_list<int> chain{1, 2, 3};
  std::stack<int> stack{{1, 2}};
  std::priority_queue<int> heap{std::less<int>(), {3, 9, 1}};
  std::filesystem::path path = "/usr/share/doc";
};

struct Point {
  int x = 0, y = 0;
  auto operator<=>(const Point&) const = default;
};

struct PointHash {
  std::size_t operator()(const Point& point) const noexcept { return 31U * point.x + point.y; }
};

struct Associations {
  std::map<int, std::string> map{{3, "c"}, {1, "a"}, {2, lengthy('m')}, {-4, ""}};
  std::multimap<Colour, int> multimap{{Colour::Green, 9}, {Colour::Red, 8}, {Colour::Green, 7}};
  std::set<std::string, std::greater<>> set{"a", "b", lengthy('s')};
  std::set<Point> points{{2, 1}, {1, 2}, {1, 1}};
  std::unordered_map<int, int> table{{1, 2}, {14, 3}, {3, 4}};
  std::unordered_multiset<std::string> bag{"a", "a", "b"};
  std::unordered_set<Point, PointHash> hashedPoints{{2, 1}, {1, 2}, {0, 33}};
};

struct Named {
  virtual ~Named() = default;
  [[nodiscard]] virtual int sides() const = 0;
  std::string name = lengthy('n');
};
struct Wide : virtual Named {
  [[nodiscard]] int sides() const override { return width; }
  int width = 2;
};
struct Tall : virtual Named {
  std::vector<int> heights{3};
};
struct Box final : Wide, Tall {
  [[nodiscard]] int sides() const override { return static_cast<int>(heights.size()); }
};

struct Peer : std::enable_shared_from_this<Peer> {
  int number = 5;
  std::shared_ptr<Peer> next;
  std::unique_ptr<Peer> child;
};

struct Owners {
  std::unique_ptr<Tall> box = std::make_unique<Box>();
  std::unique_ptr<std::string[]> array = std::make_unique<std::string[]>(2), noArray;
  std::shared_ptr<Named> made = std::make_shared<Box>(), again = made, adopted{new Wide};
  std::shared_ptr<double[]> sharedArray = std::make_shared<double[]>(3, 0.5);
  std::shared_ptr<Peer> peer = std::make_shared<Peer>();
  std::weak_ptr<Named> watcher = adopted, expired = std::make_shared<Wide>();

  Owners() {
    peer->next = std::make_shared<Peer>();
    peer->child = std::make_unique<Peer>();
  }
};

struct Link {
  int value = 0;
  Link* next = nullptr;
};

struct KeepsItsObject {
  int calls = 0;
  void operator()(Link* /*link*/) { ++calls; }
};

/// What the pointers of the next two lead to, outside their graphs.
struct Outside {
  std::unique_ptr<Link> first = std::make_unique<Link>(Link{1}), second = std::make_unique<Link>(Link{2, first.get()});
  std::vector<float> samples{1, 2, 3, 4};
  std::list<int> list{1, 2, 3};
  std::set<int> set{1, 2, 3, 4};
  std::forward_list<int> chain{4, 5};
  std::unique_ptr<Box> box = std::make_unique<Box>();

  Outside() { first->next = second.get(); }

  static Outside& instance() {
    static Outside outside;
    return outside;
  }
};

/// Each leads to an object.
struct Pointers {
  std::vector<Link> links{{3}, {4}};
  std::map<int, Link> map{{1, {5}}};
  std::optional<Link> optional = Link{6};
  std::string text = "two words";
  std::shared_ptr<Link> shared = std::make_shared<Link>();
  std::vector<Link*> inside{&links[1], &map.at(1), &*optional, shared.get(), nullptr};
  std::shared_ptr<int> alias{shared, &shared->value};
  const int& reference = links[0].value;
  std::reference_wrapper<const std::string> wrapped = text;
  std::string_view word = std::string_view(text).substr(4);
  std::span<Link, 2> fixed{links};
  void* anything = &optional;
  Link* ring = Outside::instance().first.get();
  Named* base = Outside::instance().box.get();
  std::span<const float> samples = Outside::instance().samples;
  std::span<const std::byte> bytes = std::as_bytes(samples);
  std::unique_ptr<Link, KeepsItsObject> borrowed{Outside::instance().second.get()};
  std::shared_ptr<Link> sharedBorrowed{Outside::instance().first.get(), KeepsItsObject()};
  std::set<Link*> byAddress{&links[0], &links[1]};
};

/// Some lead to the ends of things.
struct Positions {
  std::vector<int> vector{1, 2, 3};
  std::deque<int> deque{4, 5};
  std::list<int> list{6, 7};
  std::unordered_set<int> table{8};
  const char* literal = "literal";
  int* end = vector.data() + 3;
  std::vector<int>::iterator inVector = vector.begin() + 1;
  std::deque<int>::iterator inDeque = deque.begin() + 1;
  std::list<int>::iterator inList = list.begin(), listEnd = list.end();
  std::unordered_set<int>::iterator inTable = table.begin();
  std::list<int>::iterator inOuterList = Outside::instance().list.begin();
  std::set<int>::iterator inOuterSet = Outside::instance().set.find(2);
  std::forward_list<int>::iterator inOuterChain = Outside::instance().chain.begin();
};

inline int parity(int value) { return value & 1; }

struct ParseCategory final : std::error_category {
  [[nodiscard]] const char* name() const noexcept override { return "parse"; }
  [[nodiscard]] std::string message(int /*code*/) const override { return "bad text"; }
};
inline const ParseCategory parseCategory;

struct Names {
  int (*function)(int) = parity;
  int Point::* member = &Point::y;
  int (Named::*virtualMethod)() const = &Named::sides;
  std::size_t (PointHash::*method)(const Point&) const = &PointHash::operator();
  std::ostream* stream = &std::clog;
  std::FILE* file = stderr;
  std::error_code standard = std::make_error_code(std::errc::timed_out), own{7, parseCategory};
};

inline std::function<int(int)> addingSizeOf(std::vector<int> table) {
  return [table = std::move(table)](int x) { return (x & 1) + static_cast<int>(table.size()); };
}

struct Holders {
  std::function<int(int)> closure = addingSizeOf({4, 6}), pointer = parity, empty;
  std::any small = 5, large = lengthy('y'), none;
};

struct Locks {
  std::mutex plain;
  std::recursive_mutex again;
  std::shared_mutex table;
  std::condition_variable changed;
};

struct Arena {
  alignas(16) std::byte buffer[256]{};
  std::size_t used = 0;
};

template <class T>
struct ArenaAllocator {
  using value_type = T;

  explicit ArenaAllocator(Arena& source) : arena(&source) {}
  template <class Other>
  explicit(false) ArenaAllocator(const ArenaAllocator<Other>& other) : arena(other.arena) {}
  bool operator==(const ArenaAllocator&) const = default;

  T* allocate(std::size_t count) {
    return reinterpret_cast<T*>(arena->buffer +
                                std::exchange(arena->used, arena->used + (count * sizeof(T) + 15) / 16 * 16));
  }
  void deallocate(T* /*block*/, std::size_t /*count*/) {}

  Arena* arena;
};

struct Allocators {
  Arena arena;
  std::vector<int, ArenaAllocator<int>> vector{{1, 2, 3}, ArenaAllocator<int>(arena)};
  std::list<std::string, ArenaAllocator<std::string>> list{{"a", lengthy('l')}, ArenaAllocator<std::string>(arena)};
  std::pmr::monotonic_buffer_resource resource;
  std::pmr::map<int, int> map{{{1, 2}}, &resource};
  std::pmr::string text{lengthy('p')};
  std::shared_ptr<int> shared = std::allocate_shared<int>(std::pmr::polymorphic_allocator<int>(&resource), 7);
};

/// Deeper than one part of an image goes.
struct DeepChain {
  struct Node {
    char depth = 0;
    std::unique_ptr<Node> next;
  };
  std::unique_ptr<Node> head;

  DeepChain() {
    for (char depth = 0; depth < 100; ++depth) head = std::make_unique<Node>(Node{depth, std::move(head)});
  }
};

/// Calls `visit(name of the file, std::type_identity<Class>)` for each.
template <class Visit>
void forEachKind(Visit visit) {
  visit("plain_data", std::type_identity<PlainData>());
  visit("wrappers", std::type_identity<Wrappers>());
  visit("sequences", std::type_identity<Sequences>());
  visit("associations", std::type_identity<Associations>());
  visit("owners", std::type_identity<Owners>());
  visit("pointers", std::type_identity<Pointers>());
  visit("positions", std::type_identity<Positions>());
  visit("names", std::type_identity<Names>());
  visit("holders", std::type_identity<Holders>());
  visit("locks", std::type_identity<Locks>());
  visit("allocators", std::type_identity<Allocators>());
  visit("deep_chain", std::type_identity<DeepChain>());
}

}  // namespace kinds
