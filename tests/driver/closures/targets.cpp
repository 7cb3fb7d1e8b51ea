// Targets of `std::function` wherever a lambda may be written. Each gives another number, and many have the same code.
#include <any>
#include <functional>

#include "check.hpp"
#include "targets.hpp"

#define BOTH(k) [k](int) { return k + 1; }, [k](int) { return k + 2; }

const Callback atNamespaceScope = [](int) { return 1; };

struct Widget {
  int base = 2;
  Callback member = [this](int) { return base; };

  [[nodiscard]] int add(int value) const { return base + value; }
  /// g++ captures `value` before `this`.
  [[nodiscard]] Callback reordered(const int& value) const {
    return [&](int) { return add(value); };
  }
};

template <class T>
Callback converting(T value) {
  return [value](auto) { return static_cast<int>(value); };
}

template <class Function>
struct Wrapper {
  Function function;
  int operator()(int x) const { return function(x); }
};

template <int... values>
void addEach(std::vector<Callback>& calls) {
  (calls.push_back([](int) { return values; }), ...);
}

std::string refusalOf(const Callback& call) try {
  std::ignore = rhizome::serialize(std::pair(0, call));
  return "";
} catch (const rhizome::GraphError& error) {
  return error.what();
}

int main(int count, char**) {
  const Widget widget;
  const int three = count + 2;
  const int five = count + 4;
  int ten = 10;
  // clang-format off
  std::vector<Callback> calls{atNamespaceScope, widget.member, widget.reordered(count), converting(4.5F), converting(five),
                          [three](int) { return 2 * three; }, [five](int) { return five + 2; }, fromHeader(8), fromLibrary(),
                          [ten](int) { return ten; }, BOTH(ten), [ten](int) { return ten + 3; }, [ten](int) { return ten + 4; }};
  // clang-format on
  addEach<15, 16>(calls);
  const std::any held = [&](int) { return ten + 7; };
  calls.emplace_back([held](int) { return held.has_value() ? 17 : 0; });
  // Once something has asked about a closure's assignment, g++ no longer takes it for trivially copyable.
  const auto asked = [three](int) { return three + 15; };
  calls.emplace_back(Wrapper<decltype(asked)>{asked});
  calls.back() = std::get<0>(std::tuple(asked));

  Account account;
  account.deposit(5);
  std::vector<int> results(calls.size());
  rhizome::Device::best().run([&] {
    for (std::size_t i = 0; i < calls.size(); ++i) results[i] = calls[i](0);
    account.deposit(results[1]);
  });
  const auto copy = rhizome::deserialize<std::vector<Callback>>(rhizome::serialize(calls));
  for (int i = 0; i < std::ssize(calls); ++i) CHECK(results[i] == i + 1 && (*copy)[i](0) == i + 1);
  CHECK(account.balances() == 21 && rhizome::deserialize<Account>(rhizome::serialize(account))->balances() == 21);

  CHECK(refusalOf(untranslated()).starts_with("cannot copy 'second': its target was made in code that was not"));
  CHECK(refusalOf(withOtherLayout()).find("differently") != std::string::npos);
}
