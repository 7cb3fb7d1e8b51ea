// The types of a program before and after it has been changed. `LATER` selects the second.
#pragma once

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <queue>
#include <random>
#include <rhizome/image.hpp>
#include <set>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <variant>
#include <vector>

#ifdef LATER
#define BEFORE(...)
#define AFTER(...) __VA_ARGS__
#else
#define BEFORE(...) __VA_ARGS__
#define AFTER(...)
#endif

// Nothing here changes, but the code around it does.

struct Shape {
  virtual ~Shape() = default;
  AFTER(virtual int edges() const { return -1; })
  virtual int corners() const = 0;
};
AFTER(struct Disc : Shape { int corners() const override { return 0;
}
}
;)
struct Polygon : Shape {
  int corners() const override { return count; }
  int count = 0;
};
namespace {
struct Square : Shape {
  int corners() const override { return 4; }
};
}  // namespace

inline int twice(int value) { return 2 * value; }

inline std::function<int(int)> scaling(int factor) {
  AFTER(if (factor < 0) return [factor](int value) { return value / factor; };)
  return [factor](int value) { return value * factor; };
}

inline const auto negated = [](int value) { return -value; };

/// The reader never touches these, and so never instantiates their elements.
template <class T>
struct Cell {
  T value;
  AFTER(std::string note = "added to a template";)
};
struct Untouched {
  std::map<std::string, short> map;
  std::vector<std::vector<char>> rows;
  std::shared_ptr<Cell<short>> cell;
  Cell<int> inner;
};

// Nothing defines these, which must not keep the reader from linking.
int nowhere();
struct Unlinked : Shape {
  int corners() const override { return nowhere(); }
};
struct Ticket {
  Ticket();
  explicit Ticket(int given) : number(given) {}
  int number;
};

struct Scene {
  std::vector<std::shared_ptr<Shape>> shapes;
  std::unique_ptr<Shape> sole;
  std::shared_ptr<std::string> title;
  std::weak_ptr<std::string> seenTitle;
  int (*function)(int) = nullptr;
  int (Shape::*measure)() const = nullptr;
  std::function<int(int)> scale;
  std::function<int(int)> global = {};
  Ticket ticket{3};
};

// Changes that are matched by name.

enum class Right BEFORE({Call, Put}) AFTER( : std::int64_t{Swap, Put, Call});
enum Access BEFORE({Read = 1, Write = 2, Run = 4}) AFTER({Run = 1, Read = 2, Write = 4});

struct Date {
  BEFORE(int day, year;)
  AFTER(int year, day;)
  auto operator<=>(const Date&) const = default;
};
struct DateHash {
  std::size_t operator()(const Date& date) const noexcept { return BEFORE(date.day) AFTER(date.year); }
};

struct Option {
  BEFORE(float strike; std::unique_ptr<std::vector<std::string>> notes; Right right; short lots; unsigned state : 3;)
  AFTER(long lots; unsigned state : 9; Right right; double strike;)
  std::shared_ptr<Option> hedge;
  Option* parent;
};

BEFORE(struct Gone : Shape {
  int corners() const override { return 9; }
  std::shared_ptr<Option> option;
};)

struct Book {
  AFTER(std::vector<Option> options;)
  BEFORE(std::shared_ptr<Shape> removed; std::vector<Option> options;)
  std::list<Option> listed;
  std::shared_ptr<Option> shared;
  Right* inside;
  const Option* end;
  std::span<Option> view;
  std::list<Option>::iterator position;
  Right Option::* member;
  Access access;
  std::vector<BEFORE(int) AFTER(long)> numbers;
  std::shared_ptr<BEFORE(int) AFTER(long)> number;
  std::map<Right, BEFORE(int) AFTER(long)> byRight;
  std::unordered_map<Right, int> hashedByRight;
  std::set<Date> dates;
  std::unordered_set<Date, DateHash> hashedDates;
  std::priority_queue<Date> queue;
};

// Members that are added.

inline int counter = 5;
inline constexpr const char* defaultName = "name";

struct Limits {
  int most = 10;
  std::vector<int> steps{1, 2};
};
struct Constructed {
  Constructed() : ready(true) {}  // NOLINT(modernize-use-default-member-init)
  bool ready;
};

struct Settings {
  int kept = 0;
#ifdef LATER
  int constant = 6 * 7;
  Right right = Right::Call;
  std::array<double, 2> pair{0.5, 2};
  std::optional<int> optional = 3;
  unsigned bits : 4 = 9;
  std::string text = "a default that needs a block";
  const char* literal = "literal";
  int (*function)(int) = twice;
  std::string named = defaultName;
  std::optional<std::filesystem::path> path = "/usr/bin";
  int computed = counter;
  int fromMember = kept + 1;
  double plain;
  std::map<std::string, int> map;
  std::unordered_set<int> table;
  std::variant<std::string, int> choice;
  std::shared_ptr<Limits> pointer;
  Limits limits;
  Constructed constructed;
  std::mt19937 engine;
#endif
};

// Changes that are refused.

struct Retyped {
  BEFORE(int) AFTER(std::string) amount {};
};
struct Narrowed {
  std::vector<BEFORE(long) AFTER(int)> amounts;
};
struct Port {
  explicit Port(int /*number*/) {}
};
struct NeedsArgument {
  int kept = 0;
  AFTER(Port port;)
};
struct NeedsReference {
  int kept = 0;
  AFTER(int& target;)
};
struct Callback {
  std::function<int()> action = BEFORE([] { return 1; }) AFTER([] { return 2; });
};
enum class Level { Low BEFORE(, High) };
struct Gauge {
  Level level{};
};
struct Drawing {
  std::unique_ptr<Shape> shape;
};
struct Cursor {
  BEFORE(int target = 1;)
  int* pointer = nullptr;
};
struct Base {
  int inherited = 1;
};
struct Rebased AFTER( : Base) {
  int kept = 1;
};
struct Upper {
  BEFORE(int moved = 1;)
  int kept = 0;
};
struct Lower : Upper {
  AFTER(int moved = 1;)
};
struct Bounds {
  AFTER(int next = 0;)
  int array[2] = {};
  BEFORE(int next = 0;)
  int* end = nullptr;
};
struct Raw {
  Date date{};
  char* bytes = nullptr;
};
struct Punned {
  union Either {
    BEFORE(int) AFTER(float) value;
  } either{};
};
struct Waiting {
  std::priority_queue<Right> rights;
};
