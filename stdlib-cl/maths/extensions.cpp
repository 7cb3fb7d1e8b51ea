// What glibc's <math.h> has beyond C++: the functions of C23, of BSD and of System V.
// Each is written once, for float and double; long double is computed as double.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace rhizome::device {
namespace {

template <class Real>
constexpr Real infinity = std::numeric_limits<Real>::infinity();
template <class Real>
constexpr Real quietNan = std::numeric_limits<Real>::quiet_NaN();

template <class Real>
using Bits = std::conditional_t<sizeof(Real) == sizeof(std::int32_t), std::int32_t, std::int64_t>;
/// The leading bit of a NaN's fraction. Its payload lies below that.
template <class Real>
constexpr Bits<Real> quietBit = Bits<Real>{1} << (std::numeric_limits<Real>::digits - 2);

template <class Real>
bool isSignaling(Real x) {
  return std::isnan(x) && (std::bit_cast<Bits<Real>>(x) & quietBit<Real>) == 0;
}

template <class Real>
Real payloadOf(Real x) {
  return std::isnan(x) ? static_cast<Real>(std::bit_cast<Bits<Real>>(x) & (quietBit<Real> - 1)) : -1;
}

/// Returns 0 if a NaN can hold `payload`.
template <class Stored, class Real>
int makeNan(Stored& result, Real payload, bool isQuiet) {
  const bool fits =
      !std::signbit(payload) && payload >= !isQuiet && payload < quietBit<Real> && std::trunc(payload) == payload;
  const Bits<Real> exponent = std::bit_cast<Bits<Real>>(infinity<Real>) | (isQuiet ? quietBit<Real> : 0);
  result = fits ? std::bit_cast<Real>(exponent | static_cast<Bits<Real>>(payload)) : 0;
  return !fits;
}

/// Rises with IEEE 754's total order.
template <class Real>
Bits<Real> rankOf(Real x) {
  const auto bits = std::bit_cast<Bits<Real>>(x);
  return bits < 0 ? bits ^ std::numeric_limits<Bits<Real>>::max() : bits;
}

enum Choice : std::uint8_t { Least = 0, Greatest = 1, ByMagnitude = 2, SkipsNan = 4 };

template <class Real>
Real choose(Real x, Real y, int choice) {
  if (std::isnan(x) || std::isnan(y)) return (choice & SkipsNan) == 0 ? x + y : std::isnan(x) ? y : x;
  const bool isLess =
      (choice & ByMagnitude) != 0 && std::fabs(x) != std::fabs(y) ? std::fabs(x) < std::fabs(y) : rankOf(x) < rankOf(y);
  return isLess == ((choice & Greatest) != 0) ? y : x;
}

template <class Real>
Real roundToward(Real x, int direction) {
  switch (direction) {
    case FP_INT_UPWARD: return std::ceil(x);
    case FP_INT_DOWNWARD: return std::floor(x);
    case FP_INT_TOWARDZERO: return std::trunc(x);
    case FP_INT_TONEARESTFROMZERO: return std::round(x);
    default: return std::rint(x);
  }
}

/// A number that needs more than `width` bits gives the nearest one that does not.
template <class Integer, class Real>
Integer toInteger(Real x, int direction, unsigned width) {
  constexpr bool isSigned = std::is_signed_v<Integer>;
  if (width == 0) return 0;
  const int bits = static_cast<int>(width < 64 ? width : 64) - isSigned;
  const Integer greatest = bits == 0 ? 0 : ~std::uint64_t{0} >> (64 - bits);
  const Real limit = std::ldexp(Real{1}, bits);
  const Real whole = roundToward(x, direction);
  if (whole < limit && whole >= (isSigned ? -limit : 0)) return static_cast<Integer>(whole);
  return !std::signbit(x) ? greatest : isSigned ? ~greatest : 0;
}

template <class Real>
Real scaleBy(Real x, Real exponent) {
  if (std::isinf(exponent)) return exponent > 0 ? x * exponent : x / -exponent;
  if (std::rint(exponent) != exponent) return quietNan<Real>;
  return std::ldexp(x, static_cast<int>(std::fmax(std::fmin(exponent, Real{65000}), Real{-65000})));
}

template <class Real>
long exponentOf(Real x) {
  return std::isinf(x) ? std::numeric_limits<long>::max() : x == 0 || std::isnan(x) ? FP_LLOGB0 : std::ilogb(x);
}

}  // namespace

// `f` is the suffix of the precision, and `As` the type in which it is computed.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_CHOICES(f, Real, As, name, end)                                                         \
  Real name##mag##f(Real x, Real y) noexcept { return choose<As>(x, y, end | ByMagnitude | SkipsNan); } \
  Real name##imum##f(Real x, Real y) noexcept { return choose<As>(x, y, end); }                         \
  Real name##imum_num##f(Real x, Real y) noexcept { return choose<As>(x, y, end | SkipsNan); }          \
  Real name##imum_mag##f(Real x, Real y) noexcept { return choose<As>(x, y, end | ByMagnitude); }       \
  Real name##imum_mag_num##f(Real x, Real y) noexcept { return name##mag##f(x, y); }

#define RHIZOME_FROM_REAL(f, Real, As, name, Integer)               \
  Integer name##f(Real x, int direction, unsigned width) noexcept { \
    return toInteger<Integer, As>(x, direction, width);             \
  }                                                                 \
  Integer name##x##f(Real value, int direction, unsigned width) noexcept { return name##f(value, direction, width); }

#define RHIZOME_EXTENSIONS(f, Real, As)                                                                            \
  RHIZOME_CHOICES(f, Real, As, fmin, Least)                                                                        \
  RHIZOME_CHOICES(f, Real, As, fmax, Greatest)                                                                     \
  RHIZOME_FROM_REAL(f, Real, As, fromfp, std::intmax_t)                                                            \
  RHIZOME_FROM_REAL(f, Real, As, ufromfp, std::uintmax_t)                                                          \
  Real roundeven##f(Real x) noexcept { return rint##f(x); }                                                        \
  Real nextup##f(Real x) noexcept { return nextafter##f(x, infinity<Real>); }                                      \
  Real nextdown##f(Real x) noexcept { return nextafter##f(x, -infinity<Real>); }                                   \
  long llogb##f(Real x) noexcept { return exponentOf<As>(x); }                                                     \
  int canonicalize##f(Real* result, const Real* x) noexcept { return (*result = *x, 0); }                          \
  Real getpayload##f(const Real* x) noexcept { return payloadOf<As>(*x); }                                         \
  int setpayload##f(Real* result, Real payload) noexcept { return makeNan<Real, As>(*result, payload, true); }     \
  int setpayloadsig##f(Real* result, Real payload) noexcept { return makeNan<Real, As>(*result, payload, false); } \
  int totalorder##f(const Real* x, const Real* y) noexcept { return rankOf<As>(*x) <= rankOf<As>(*y); }            \
  int totalordermag##f(const Real* x, const Real* y) noexcept {                                                    \
    return rankOf<As>(fabs##f(*x)) <= rankOf<As>(fabs##f(*y));                                                     \
  }                                                                                                                \
  Real drem##f(Real x, Real y) noexcept { return remainder##f(x, y); }                                             \
  Real gamma##f(Real x) noexcept { return lgamma##f(x); }                                                          \
  Real scalb##f(Real x, Real exponent) noexcept { return scaleBy<As>(x, exponent); }                               \
  Real significand##f(Real x) noexcept { return x == 0 || !std::isfinite(x) ? x : ldexp##f(x, -ilogb##f(x)); }     \
  int finite##f(Real x) noexcept { return std::isfinite(x); }                                                      \
  int __finite##f(Real x) noexcept { return std::isfinite(x); }                                                    \
  int __isinf##f(Real x) noexcept { return __builtin_isinf_sign(x); }                                              \
  int __isnan##f(Real x) noexcept { return std::isnan(x); }                                                        \
  int __signbit##f(Real x) noexcept { return std::signbit(x); }                                                    \
  int __fpclassify##f(Real x) noexcept { return std::fpclassify(x); }                                              \
  int __issignaling##f(Real x) noexcept { return isSignaling<As>(x); }                                             \
  int __iseqsig##f(Real x, Real y) noexcept { return x == y; }

// Those that round to a narrower type, whose first letter is `r`.
#define RHIZOME_NARROWING(r, Narrow, f, Real)                                     \
  Narrow r##add##f(Real x, Real y) noexcept { return x + y; }                     \
  Narrow r##sub##f(Real x, Real y) noexcept { return x - y; }                     \
  Narrow r##mul##f(Real x, Real y) noexcept { return x * y; }                     \
  Narrow r##div##f(Real x, Real y) noexcept { return x / y; }                     \
  Narrow r##fma##f(Real x, Real y, Real z) noexcept { return std::fma(x, y, z); } \
  Narrow r##sqrt##f(Real x) noexcept { return std::sqrt(x); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {

RHIZOME_EXTENSIONS(f, float, float)
RHIZOME_EXTENSIONS(, double, double)
RHIZOME_EXTENSIONS(l, long double, double)

RHIZOME_NARROWING(f, float, , double)
RHIZOME_NARROWING(f, float, l, long double)
RHIZOME_NARROWING(d, double, l, long double)

int isinff(float x) noexcept { return __isinff(x); }
int isinfl(long double x) noexcept { return __isinfl(x); }
int isnanf(float x) noexcept { return __isnanf(x); }
int isnanl(long double x) noexcept { return __isnanl(x); }
int __iscanonicall(long double) noexcept { return 1; }

}  // extern "C"
}  // namespace rhizome::device
