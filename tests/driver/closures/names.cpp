// Lambdas that only their places tell apart. Most have equal captures, so that a mix-up shows only in the results.
#include <memory>
#include <type_traits>
#include <vector>

#include "check.hpp"

#define BOTH(first, second) (10 * valueOf(first) + valueOf(second))
#define TWO_LAMBDAS (10 * valueOf([](int) { return 1; }) + valueOf([](int) { return 2; }))
#define OVERLOADS                          \
  long overload(int) {                     \
    return valueOf([](int) { return 1; }); \
  }                                        \
  long overload(const char*) {             \
    return valueOf([](int) { return 2; }); \
  }

OVERLOADS

// clang-format off
auto first = [](int) { return 1; }; auto second = [](int) { return 2; };
// clang-format on
const auto outer = [] { return TWO_LAMBDAS; };
inline constexpr auto third = [](auto) { return 3; };

namespace {

struct Members {
  int base = 4;
  long initial = BOTH([this](int) { return base; }, [this](int) { return base + 1; });
  long constructed;
  static inline const auto shared = [](int) { return 6; };

  Members() : constructed(TWO_LAMBDAS) {}
  long get() { return TWO_LAMBDAS; }
  long get() const {
    return BOTH([*this](int) { return base + 3; }, [*this](int) { return base + 4; });
  }
};

long byDefault(long value = valueOf([](int) { return 12; })) { return value; }

}  // namespace

template <int N, class T>
auto inTemplate(T) -> std::enable_if_t<std::is_integral_v<T> && (N > 0), long> {
  if constexpr (N == 1) valueOf([](int) { return 0; });
  return BOTH([](int) { return N; }, [](int) { return sizeof(T); });
}

template <class T>
  requires std::is_arithmetic_v<T>
struct Holder {
  static long get(T) {
    return BOTH([](auto) { return sizeof(T); }, [](auto) { return 1; });
  }
};

template <class Function>
long wrapped(Function function) {
  return valueOf([function](int x) { return function(x) + 1; });
}

template <class First, class Second>
struct Sum {
  First first;
  Second second;

  long operator()(int x) const { return first(x) + second(x); }
};

/// Its symbols refer back to their own parts, which g++ 12 counts differently after a variable's lambda.
template <class Function, class T>
long plusSize(Function function, T) {
  const auto inner = [function](int x) { return function(x); };
  const auto size = [](int) { return sizeof(T); };
  return valueOf(Sum<decltype(inner), decltype(size)>{inner, size});
}

template <int... Ns>
long folded() {
  long digits = 0;
  ((digits = 10 * digits + valueOf([](int) { return Ns; })), ...);
  return digits;
}

/// The compilers instantiate the operands of these in different orders.
template <int... Ns>
long inOtherOrders() {
#define LEFT_FOLD (valueOf([](int) { return 9; }) - ... - valueOf([](int) { return Ns; }))
#define RIGHT_FOLD (valueOf([](int) { return Ns; }) - ... - valueOf([](int) { return 9; }))
#define NEW_ARRAY                            \
  new long[valueOf([](int) { return 2; })] { \
    valueOf([](int) { return 1; })           \
  }
  const std::unique_ptr<long[]> array(NEW_ARRAY);
  const long left = LEFT_FOLD;
  return 100 * left + 10 * RIGHT_FOLD + array[0];
}

template <class T>
long inExpressions() {
  long found[4] = {};
#define DIGIT(n) valueOf([](T) { return n; })
#define EXPRESSIONS                                                                                        \
  found[DIGIT(0)] = DIGIT(1);                                                                              \
  found[1] += DIGIT(0) ? DIGIT(9) : DIGIT(2);                                                              \
  for (long i = DIGIT(2); i < DIGIT(3); i += DIGIT(5)) found[i] = std::max(DIGIT(3), DIGIT(4) - DIGIT(2)); \
  found[3] = std::vector{DIGIT(7), DIGIT(4)}.at(DIGIT(1))
  EXPRESSIONS;
  return ((found[0] * 10 + found[1]) * 10 + found[2]) * 10 + found[3];
}

extern "C" {
static long inC() { return TWO_LAMBDAS; }
}

inline long neverCalled() { return TWO_LAMBDAS; }

int main() {
  CHECK(TWO_LAMBDAS == 12 && BOTH([](long) { return 3; }, [](int) { return 4; }) == 34);
  // Used in another order than they are written in.
  CHECK([] {
    const auto early = [](int) { return 1; };
    const auto late = [](int) { return 2; };
    return BOTH(late, early);
  }() == 21);
  if (false) static_cast<void>(TWO_LAMBDAS);
  CHECK(overload(0) == 1 && overload("") == 2 && inC() == 12 && byDefault() == 12 && outer() == 12);
  CHECK(BOTH(second, first) == 21 && valueOf(third) == 3 && valueOf<int>(third) == 3 && valueOf<char>(first) == 1);

  Members members;
  CHECK(members.initial == 45 && members.constructed == 12 && valueOf(Members::shared) == 6);
  CHECK(members.get() == 12 && std::as_const(members).get() == 78);

  CHECK(inTemplate<1>('a') == 11 && inTemplate<2>('a') == 21 && inTemplate<2>(0) == 24);
  CHECK(Holder<float>::get(0) == 41 && Holder<double>::get(0) == 81);
  CHECK(wrapped([](int) { return 1; }) == 2 && wrapped([](int) { return 2; }) == 3 && wrapped(first) == 2);
  CHECK(plusSize(second, 0) == 6 && plusSize(second, 0.0) == 10 && plusSize(first, 0) == 5);
  CHECK(folded<3, 1, 2>() == 312 && inExpressions<int>() == 1234 && inOtherOrders<1, 2>() == 681);
  const auto generic = [](auto value) { return BOTH([](int) { return sizeof value; }, [](int) { return 0; }); };
  CHECK(generic(0.0) == 80 && generic('a') == 10);
  CHECK(valueOf([a = [](int) { return 1; }, b = [](int) { return 2; }](int x) { return 10 * a(x) + b(x); }) == 12);
  CHECK(valueOf([inner = TWO_LAMBDAS](int) { return inner + 1; }) == 13);

  struct {
    long operator()(int x) const { return 7 * x; }
  } unnamed;
  CHECK(valueOf(unnamed) == 21);

  // A lambda that one compiler alone sees shifts its numbers for the rest.
#ifdef __RHIZOME_TRANSLATOR__
  [](int) {}(0);
#endif
  CHECK(BOTH([](int) { return 5; }, [](int) { return 6; }) == 56);
}
