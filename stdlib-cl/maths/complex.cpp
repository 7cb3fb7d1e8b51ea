// What std::complex calls: the compiler's helpers for `*` and `/`, and C's complex functions.
// Products and quotients equal the host's. The other functions are accurate for finite arguments of moderate size.
#include <cmath>
#include <limits>

namespace rhizome::device {
namespace {

template <class Real>
struct Complex {
  Real re, im;

  Complex timesI() const { return {-im, re}; }
  Complex overI() const { return {im, -re}; }
  bool isInfinite() const { return std::isinf(re) || std::isinf(im); }
  bool isLost() const { return std::isnan(re) && std::isnan(im); }

  /// The direction of an infinite number, with parts of 0 or 1.
  Complex direction() const {
    return {std::copysign(Real(std::isinf(re)), re), std::copysign(Real(std::isinf(im)), im)};
  }
  Complex withoutNans() const {
    return {std::isnan(re) ? std::copysign(Real{0}, re) : re, std::isnan(im) ? std::copysign(Real{0}, im) : im};
  }
  Complex scaled(Real factor) const { return {factor * re, factor * im}; }
};

template <class Real>
constexpr Real infinity = std::numeric_limits<Real>::infinity();

template <class Real>
Complex<Real> plainProduct(Complex<Real> x, Complex<Real> y) {
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}

/// As in Annex G of the C standard: infinity times anything but zero is infinite, though the plain formula says NaN.
template <class Real>
Complex<Real> product(Complex<Real> x, Complex<Real> y) {
  const Complex<Real> plain = plainProduct(x, y);
  const bool overflowed =
      Complex<Real>{x.re * y.re, x.im * y.im}.isInfinite() || Complex<Real>{x.re * y.im, x.im * y.re}.isInfinite();
  if (!plain.isLost() || !(x.isInfinite() || y.isInfinite() || overflowed)) return plain;
  const auto tame = [](Complex<Real> z) { return z.isInfinite() ? z.direction() : z.withoutNans(); };
  return plainProduct(tame(x), tame(y)).scaled(infinity<Real>);
}

/// Smith's method, which divides by the larger part of `y` first, scaled to stay clear of overflow and underflow.
Complex<double> finiteQuotient(Complex<double> x, Complex<double> y) {
  using Limits = std::numeric_limits<double>;
  const bool isSteep = std::fabs(y.re) < std::fabs(y.im);
  const double size = std::fabs(isSteep ? y.im : y.re);
  const double ceiling = Limits::max() / 2 * Limits::epsilon();
  const bool isFaint = std::fmin(std::fabs(x.re), std::fabs(x.im)) < Limits::min() &&
                       std::fmax(std::fmax(std::fabs(x.re), std::fabs(x.im)), size) < ceiling;
  const double scale = size >= Limits::max() / 2             ? 0.5
                       : size < Limits::epsilon() || isFaint ? 1 / Limits::epsilon()
                                                             : 1;
  x = x.scaled(scale);
  y = y.scaled(scale);

  const double larger = isSteep ? y.im : y.re;
  const double smaller = isSteep ? y.re : y.im;
  const double ratio = smaller / larger;
  const double divisor = smaller * ratio + larger;
  const auto timesRatio = [&](double part) {
    return std::fabs(ratio) > Limits::min() ? part * ratio : smaller * (part / larger);
  };
  if (isSteep) return {(timesRatio(x.re) + x.im) / divisor, (timesRatio(x.im) - x.re) / divisor};
  return {(timesRatio(x.im) + x.re) / divisor, (x.im - timesRatio(x.re)) / divisor};
}

/// For `float`, the plain formula in `double` cannot overflow.
Complex<float> finiteQuotient(Complex<float> x, Complex<float> y) {
  const double divisor = double{y.re} * y.re + double{y.im} * y.im;
  return {static_cast<float>((double{x.re} * y.re + double{x.im} * y.im) / divisor),
          static_cast<float>((double{x.im} * y.re - double{x.re} * y.im) / divisor)};
}

template <class Real>
Complex<Real> quotient(Complex<Real> x, Complex<Real> y) {
  const Complex<Real> plain = finiteQuotient(x, y);
  if (!plain.isLost()) return plain;
  const auto isFinite = [](Complex<Real> z) { return std::isfinite(z.re) && std::isfinite(z.im); };
  const auto timesConjugate = [](Complex<Real> a, Complex<Real> b) { return plainProduct(a, {b.re, -b.im}); };
  if (y.re == 0 && y.im == 0 && !x.isLost()) return x.scaled(std::copysign(infinity<Real>, y.re));
  if (x.isInfinite() && isFinite(y)) return timesConjugate(x.direction(), y).scaled(infinity<Real>);
  if (y.isInfinite() && isFinite(x)) return timesConjugate(x, y.direction()).scaled(0);
  return plain;
}

template <class Real>
Complex<Real> exp(Complex<Real> z) {
  const Real size = std::exp(z.re);
  return {size * std::cos(z.im), z.im == 0 ? z.im : size * std::sin(z.im)};
}

template <class Real>
Complex<Real> log(Complex<Real> z) {
  const Real size = std::hypot(z.re, z.im);
  const Real larger = std::fmax(std::fabs(z.re), std::fabs(z.im));
  const Real smaller = std::fmin(std::fabs(z.re), std::fabs(z.im));
  // Near the unit circle the logarithm is small, and would lose its digits to the rounding of `size`.
  const bool isNearOne = size > Real{0.75} && size < Real{1.5};
  return {isNearOne ? std::log1p((larger - 1) * (larger + 1) + smaller * smaller) / 2 : std::log(size),
          std::atan2(z.im, z.re)};
}

template <class Real>
Complex<Real> sqrt(Complex<Real> z) {
  if (std::isinf(z.im)) return {infinity<Real>, z.im};
  const Real larger =
      z.im == 0 ? std::sqrt(std::fabs(z.re)) : std::sqrt(std::hypot(z.re, z.im) / 2 + std::fabs(z.re) / 2);
  const Real smaller = z.im == 0 ? 0 : std::fabs(z.im) / larger / 2;
  return z.re < 0 ? Complex<Real>{smaller, std::copysign(larger, z.im)}
                  : Complex<Real>{larger, std::copysign(smaller, z.im)};
}

template <class Real>
Complex<Real> sinh(Complex<Real> z) {
  return {std::sinh(z.re) * std::cos(z.im), std::cosh(z.re) * std::sin(z.im)};
}

template <class Real>
Complex<Real> cosh(Complex<Real> z) {
  return {std::cosh(z.re) * std::cos(z.im), std::sinh(z.re) * std::sin(z.im)};
}

template <class Real>
Complex<Real> tanh(Complex<Real> z) {
  const Real sine = std::sinh(z.re);
  const Real cosine = std::cos(z.im);
  const Real divisor = sine * sine + cosine * cosine;
  return {std::isinf(divisor) ? std::tanh(z.re) : sine * std::cosh(z.re) / divisor, std::sin(z.im) * cosine / divisor};
}

// The inverse functions follow Kahan's "Branch Cuts for Complex Elementary Functions".

template <class Real>
Complex<Real> asin(Complex<Real> z) {
  const Complex<Real> below = sqrt<Real>({1 - z.re, -z.im});
  const Complex<Real> above = sqrt<Real>({1 + z.re, z.im});
  return {std::atan2(z.re, below.re * above.re - below.im * above.im),
          std::asinh(below.re * above.im - below.im * above.re)};
}

template <class Real>
Complex<Real> acos(Complex<Real> z) {
  return {2 * std::atan2(sqrt<Real>({1 - z.re, -z.im}).re, sqrt<Real>({1 + z.re, z.im}).re), -asin(z).im};
}

template <class Real>
Complex<Real> acosh(Complex<Real> z) {
  const Complex<Real> angle = acos(z);
  return {std::fabs(angle.im), std::copysign(angle.re, z.im)};
}

template <class Real>
Complex<Real> atanh(Complex<Real> z) {
  const Real x = std::fabs(z.re);
  return {std::copysign(std::log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im)) / 4, z.re),
          std::atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_COMPLEX_FUNCTION(symbol, Native, Real, formula)              \
  extern "C" Native symbol(Native argument) noexcept {                       \
    const Complex<Real> z{Real(__real__ argument), Real(__imag__ argument)}; \
    const Complex<Real> result = formula;                                    \
    return Native{result.re, result.im};                                     \
  }

// `f` is the suffix of the precision `Part`, `code` is the compiler's letter for it, and `Real` does the arithmetic.
#define RHIZOME_COMPLEX_FUNCTIONS(f, code, Part, Real)                                                         \
  using Native##f = __complex__ Part;                                                                          \
  extern "C" Native##f __mul##code##c3(Part a, Part b, Part c, Part d) noexcept {                              \
    const Complex<Real> z = product<Real>({Real(a), Real(b)}, {Real(c), Real(d)});                             \
    return Native##f{z.re, z.im};                                                                              \
  }                                                                                                            \
  extern "C" Native##f __div##code##c3(Part a, Part b, Part c, Part d) noexcept {                              \
    const Complex<Real> z = quotient<Real>({Real(a), Real(b)}, {Real(c), Real(d)});                            \
    return Native##f{z.re, z.im};                                                                              \
  }                                                                                                            \
  extern "C" Part cabs##f(Native##f z) noexcept { return std::hypot(__real__ z, __imag__ z); }                 \
  extern "C" Part carg##f(Native##f z) noexcept { return std::atan2(__imag__ z, __real__ z); }                 \
  RHIZOME_COMPLEX_FUNCTION(cexp##f, Native##f, Real, exp(z))                                                   \
  RHIZOME_COMPLEX_FUNCTION(clog##f, Native##f, Real, log(z))                                                   \
  RHIZOME_COMPLEX_FUNCTION(csqrt##f, Native##f, Real, sqrt(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(csinh##f, Native##f, Real, sinh(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(ccosh##f, Native##f, Real, cosh(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(ctanh##f, Native##f, Real, tanh(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(csin##f, Native##f, Real, sinh(z.timesI()).overI())                                 \
  RHIZOME_COMPLEX_FUNCTION(ccos##f, Native##f, Real, cosh(z.timesI()))                                         \
  RHIZOME_COMPLEX_FUNCTION(ctan##f, Native##f, Real, tanh(z.timesI()).overI())                                 \
  RHIZOME_COMPLEX_FUNCTION(casin##f, Native##f, Real, asin(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(cacos##f, Native##f, Real, acos(z))                                                 \
  RHIZOME_COMPLEX_FUNCTION(catan##f, Native##f, Real, atanh(z.timesI()).overI())                               \
  RHIZOME_COMPLEX_FUNCTION(casinh##f, Native##f, Real, asin(z.timesI()).overI())                               \
  RHIZOME_COMPLEX_FUNCTION(cacosh##f, Native##f, Real, acosh(z))                                               \
  RHIZOME_COMPLEX_FUNCTION(catanh##f, Native##f, Real, atanh(z))                                               \
  RHIZOME_COMPLEX_FUNCTION(cproj##f, Native##f, Real,                                                          \
                           (z.isInfinite() ? Complex<Real>{infinity<Real>, std::copysign(Real{0}, z.im)} : z)) \
  extern "C" Native##f cpow##f(Native##f base, Native##f exponent) noexcept {                                  \
    return cexp##f(exponent * clog##f(base));                                                                  \
  }
// NOLINTEND(bugprone-macro-parentheses)

RHIZOME_COMPLEX_FUNCTIONS(f, s, float, float)
RHIZOME_COMPLEX_FUNCTIONS(, d, double, double)
RHIZOME_COMPLEX_FUNCTIONS(l, x, long double, double)

}  // namespace rhizome::device
