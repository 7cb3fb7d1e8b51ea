// <cmath> over OpenCL's built-in functions, and the arithmetic of <cstdlib>. None of them sets errno.
// Each function is written once, for float, double and long double; the last is computed as double.
#include <climits>
#include <type_traits>

#include "stdlib-cl/device.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_EACH_PRECISION(DEFINE, name) \
  DEFINE(name, name##f, float) DEFINE(name, name, double) DEFINE(name, name##l, long double)

// What LLVM has an intrinsic for goes through that, so that constants are folded. The translator maps it to OpenCL.
#define RHIZOME_INTRINSIC_1(name, symbol, Real) \
  extern "C" Real symbol(Real x) noexcept { return __builtin_##symbol(x); }
#define RHIZOME_INTRINSIC_2(name, symbol, Real) \
  extern "C" Real symbol(Real x, Real y) noexcept { return __builtin_##symbol(x, y); }

// The rest call the built-in of the same name.
#define RHIZOME_BUILTIN_1(name, symbol, Real)                                                      \
  [[gnu::const]] Narrow<Real> opencl_##symbol(Narrow<Real>) noexcept asm("cl." #name "." #symbol); \
  extern "C" Real symbol(Real x) noexcept { return opencl_##symbol(x); }
#define RHIZOME_BUILTIN_2(name, symbol, Real)                                                                    \
  [[gnu::const]] Narrow<Real> opencl_##symbol(Narrow<Real>, Narrow<Real>) noexcept asm("cl." #name "." #symbol); \
  extern "C" Real symbol(Real x, Real y) noexcept { return opencl_##symbol(x, y); }

// Those with other signatures. `f` is the suffix of the precision.
#define RHIZOME_IRREGULAR(f, Real)                                                              \
  extern "C" {                                                                                  \
  Real fma##f(Real x, Real y, Real z) noexcept { return __builtin_fma##f(x, y, z); }            \
  long lround##f(Real x) noexcept { return static_cast<long>(round##f(x)); }                    \
  long long llround##f(Real x) noexcept { return lround##f(x); }                                \
  long lrint##f(Real x) noexcept { return static_cast<long>(rint##f(x)); }                      \
  long long llrint##f(Real x) noexcept { return lrint##f(x); }                                  \
  Real ldexp##f(Real x, int exponent) noexcept { return scale(Narrow<Real>(x), exponent); }     \
  Real scalbn##f(Real x, int exponent) noexcept { return ldexp##f(x, exponent); }               \
  Real scalbln##f(Real x, long exponent) noexcept { return ldexp##f(x, clampToInt(exponent)); } \
  Real frexp##f(Real x, int* exponent) noexcept { return __builtin_frexp##f(x, exponent); }     \
  int ilogb##f(Real x) noexcept { return exponentOf(x, logb##f(x)); }                           \
  Real modf##f(Real x, Real* whole) noexcept {                                                  \
    *whole = trunc##f(x);                                                                       \
    return copysign##f(__builtin_isinf(x) ? 0 : x - *whole, x);                                 \
  }                                                                                             \
  Real remquo##f(Real x, Real y, int* quotient) noexcept {                                      \
    const Real reduced = fmod##f(x, 8 * y);                                                     \
    const Real rest = remainder##f(x, y);                                                       \
    *quotient = __builtin_isnan(rest) ? 0 : static_cast<int>(round##f(reduced / y - rest / y)); \
    return rest;                                                                                \
  }                                                                                             \
  Real nexttoward##f(Real x, long double y) noexcept {                                          \
    if (__builtin_isnan(y) || x == y) return static_cast<Real>(y);                              \
    return nextafter##f(x, x < y ? __builtin_inf##f() : -__builtin_inf##f());                   \
  }                                                                                             \
  Real lgamma##f##_r(Real x, int* sign) noexcept {                                              \
    const bool isOddInterval = x < 0 && x != floor##f(x) && fmod##f(floor##f(x), 2) != 0;       \
    *sign = isOddInterval || (x == 0 && __builtin_signbit(x)) ? -1 : 1;                         \
    return logGamma(Narrow<Real>(x));                                                           \
  }                                                                                             \
  Real lgamma##f(Real x) noexcept {                                                             \
    int sign = 0;                                                                               \
    const Real result = lgamma##f##_r(x, &sign);                                                \
    signgam = sign;                                                                             \
    return result;                                                                              \
  }                                                                                             \
  Real nan##f(const char*) noexcept { return __builtin_nan##f(""); }                            \
  void sincos##f(Real x, Real* sine, Real* cosine) noexcept {                                   \
    *sine = sin##f(x);                                                                          \
    *cosine = cos##f(x);                                                                        \
  }                                                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

namespace rhizome::device {

template <class Real>
using Narrow = std::conditional_t<std::is_same_v<Real, float>, float, double>;

[[gnu::const]] float scale(float x, int exponent) noexcept asm("cl.ldexp.signed.f");
[[gnu::const]] double scale(double x, int exponent) noexcept asm("cl.ldexp.signed.d");
[[gnu::const]] float logGamma(float x) noexcept asm("cl.lgamma.f");
[[gnu::const]] double logGamma(double x) noexcept asm("cl.lgamma.d");

extern "C" {
thread_local int signgam = 0;
}

namespace {

int clampToInt(long value) { return value < INT_MIN ? INT_MIN : value > INT_MAX ? INT_MAX : static_cast<int>(value); }

/// With the host's answers for zero, infinity and NaN, which drivers choose for themselves.
template <class Real>
int exponentOf(Real x, Real logarithm) {
  if (__builtin_isinf(x)) return INT_MAX;
  return x == 0 || __builtin_isnan(x) ? INT_MIN : static_cast<int>(logarithm);
}

}  // namespace

RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, ceil)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, cos)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, exp)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, exp2)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, fabs)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, floor)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, log)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, log10)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, log2)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, nearbyint)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, rint)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, round)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, sin)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, sqrt)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_1, trunc)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_2, copysign)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_2, fmax)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_2, fmin)
RHIZOME_EACH_PRECISION(RHIZOME_INTRINSIC_2, pow)

RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, acos)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, acosh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, asin)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, asinh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, atan)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, atanh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, cbrt)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, cosh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, erf)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, erfc)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, exp10)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, expm1)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, log1p)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, logb)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, sinh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, tan)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, tanh)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_1, tgamma)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, atan2)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, fdim)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, fmod)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, hypot)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, nextafter)
RHIZOME_EACH_PRECISION(RHIZOME_BUILTIN_2, remainder)

RHIZOME_IRREGULAR(f, float)
RHIZOME_IRREGULAR(, double)
RHIZOME_IRREGULAR(l, long double)

struct IntDivision {
  int quotient, remainder;
};

struct LongDivision {
  long quotient, remainder;
};

extern "C" {

int abs(int x) noexcept { return x < 0 ? -x : x; }
long labs(long x) noexcept { return x < 0 ? -x : x; }
long long llabs(long long x) noexcept { return labs(x); }
long imaxabs(long x) noexcept { return labs(x); }

IntDivision div(int x, int y) noexcept {
  if (y == 0) rhizomeFault("integer division by zero");
  return {x / y, x % y};
}

LongDivision ldiv(long x, long y) noexcept {
  if (y == 0) rhizomeFault("integer division by zero");
  return {x / y, x % y};
}

LongDivision lldiv(long long x, long long y) noexcept { return ldiv(x, y); }
LongDivision imaxdiv(long x, long y) noexcept { return ldiv(x, y); }

}  // extern "C"

}  // namespace rhizome::device
