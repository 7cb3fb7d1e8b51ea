// Closures whose captures g++ and Clang choose or order differently.
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "check.hpp"

int global = 7;

struct Point {
  int x, y;
};

struct Account {
  int base = 100;
  long add(long value) const { return base + value; }
  long add(const std::string& text) const { return base + long(text.size()); }

  // g++ captures the argument before `this`.
  long byReference(int value) const {
    return valueOf([&](int) { return add(value); });
  }
  auto byValue(const std::string& text, char first, short second) const {
    return [=, *this](int) { return add(text) + first - second; };
  }
  long mixed(const std::string& text, char first) const {
    return valueOf([=, copy = *this](auto) { return first + copy.add(text); });
  }
  void onMirror(std::vector<long>& values, int step) const {
    rhizome::Mirror mirror(rhizome::Device::best());
    mirror.run([&](std::size_t i) { values[i] = add(step); }, values.size());
    mirror.pull();
  }
};

/// Clang captures a constant that is bound to a reference at the end of the statement.
constexpr auto ordered(int late) {
  constexpr short early = 40;
  return [=](int) { return (late > 0 ? early : early) + *&early - late; };
}

template <class T>
long discarded(T text, double unused, int used) {
  return valueOf([=](int) {
    if constexpr (sizeof(T) == 1) return int(text.size() + unused);
    return used;
  });
}

template <class... Values>
long packs(Values... values) {
  long sum = 0;
  launch([&] { sum += (long(values) + ...); });
  return sum + valueOf([=](int) { return (long(values) + ...); }) +
         valueOf([... doubled = 2 * values](int) { return (long(doubled) + ...); });
}

/// Clang captures the elements of a right fold from the right.
template <class... Values>
long differences(Values... values) {
  return 100 * valueOf([=](int) { return (values - ...); }) + 10 * valueOf([&](auto) { return (values - ...); }) +
         valueOf([... copies = values] { return [=](int) { return (copies - ...); }; }());
}

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
  char last = 9;
};

// No root leads to this closure, and another shares its line.
// clang-format off
auto scaled = [](int term) { const int four = 4; return [=](auto x) { return x * (four + 1) + term; }; }(2);
// clang-format on

int main(int count, char**) {
  const Account account;
  const std::string text(30, 'x');
  CHECK(account.byReference(count) == 101 && valueOf(account.byValue(text, 5, 2)) == 133);
  CHECK(account.mixed(text, 5) == 135);
  std::vector<long> values(3);
  account.onMirror(values, 5);
  CHECK(values == std::vector<long>(3, 105));

  // Constants, which each compiler folds by its own rules.
  const int three = 3;
  const float half = 0.5;
  constexpr Point point{1, 2};
  int& alias = global;
  long result = 0;
  launch([&] { result = long(three * half * 2) + point.y + alias + count; });
  CHECK(result == 13);
  launch([&](auto i) { result = long(i) + (three + 1) * count + alias; });
  CHECK(result == 11);
  const auto folded = [=](auto x) { return x * (three + 1); };
  CHECK(valueOf(folded) == 12 && valueOf([=](auto x) { return x * (three + 1) + count; }) == 13);
  const std::size_t length = __builtin_strlen("four");
  CHECK(valueOf([&](int x) { return x + length + count; }) == 8);
  CHECK(valueOf([&](auto x) { return [&] { return x * (three + 2) + count; }(); }) == 16);

  CHECK(valueOf(ordered(count)) == 79);
  static constexpr auto constant = ordered(2);
  launch([&] { result = constant(0); });
  CHECK(result == 78 && valueOf(constant) == 78);

  launch([&] { result = scaled(2); });
  CHECK(result == 12);

  CHECK(discarded(text, 1.5, 4) == 4);
  CHECK(packs('\1', 2.0, short{3}) == 24 && packs(1) == 4 && differences(9, 2) == 777);

  // Inside other closures and classes.
  const auto inner = [=](auto x) { return x * (three + 1) + count; };
  CHECK(valueOf([=](auto x) { return (three + 1) * inner(x) + folded(x); }) == 64);
  const auto viaAlias = [&](int x) { return x + count + alias; };
  const std::tuple all(folded, inner, viaAlias, std::optional(inner), std::vector(2, inner));
  launch([&] {
    const auto& [a, b, c, d, e] = all;
    result = a(1) + b(1) + c(1) + (*d)(1) + e[1](1);
  });
  CHECK(result == 28);
  const Overloaded<decltype(viaAlias), decltype(folded)> overloaded{viaAlias, folded};
  launch([&] { result = overloaded(1) + overloaded(1L) + overloaded.last; });
  CHECK(result == 22);
}
