// POSIX's Bessel functions of whole order, computed in `double`. Errors are a few units of 1e-16 relative to the size
// of the oscillation, so they are absolute near a zero. The standard's `cyl_bessel_j` and its kin are in the host's
// headers.
#include <cmath>
#include <initializer_list>
#include <numbers>

namespace rhizome::device {
namespace {

using std::numbers::inv_pi;

/// From here on, the smallest term of Hankel's expansion is below the precision of `double`.
constexpr double leastAsymptotic = 25;
/// Below this, the first term of the power series is exact.
constexpr double tiny = 1e-9;

struct BothKinds {
  double j;
  double y;
};

/// Hankel's expansion, for the orders 0 and 1.
BothKinds asymptotic(int order, double x) {
  double sums[2] = {1, 0};  // Of the even terms, and of the odd ones.
  double term = 1;
  for (int k = 1; k <= 24; ++k) {
    term *= (4 * order * order - (2 * k - 1) * (2 * k - 1)) / (8.0 * k) / x * (k % 2 == 0 ? -1 : 1);
    (k % 2 == 0 ? sums[0] : sums[1]) += term;
  }
  // The phase is x - (2 * order + 1) * pi / 4. Subtracting that from a large x would lose its digits.
  const double sum = std::sin(x) + std::cos(x);
  const double difference = std::sin(x) - std::cos(x);
  const double cosine = order == 0 ? sum : difference;
  const double sine = order == 0 ? difference : -sum;
  const double scale = std::numbers::inv_sqrtpi / std::sqrt(x);
  return {scale * (sums[0] * cosine - sums[1] * sine), scale * (sums[0] * sine + sums[1] * cosine)};
}

/// J of three orders, and the sums of Neumann's series for Y0 and Y1.
struct Descent {
  double wanted = 0;
  double j0 = 0;
  double j1 = 0;
  double evenSum = 0;
  double oddSum = 0;

  void divideBy(double divisor) {
    for (double* value : {&wanted, &j0, &j1, &evenSum, &oddSum}) *value /= divisor;
  }
};

/// Miller's method: the recurrence is stable downwards from any start, and J0 + 2 (J2 + J4 + ...) = 1 gives the scale.
Descent descend(long order, double x) {
  if (x < tiny) return {std::pow(x / 2, order) / std::tgamma(order + 1.0), 1, x / 2};
  const double top = std::fmax(order, x);
  Descent found{.j0 = 1e-100};
  double total = 0;
  for (long k = static_cast<long>(top + 24 + 8 * std::sqrt(top)); k > 0; --k) {
    const double below = 2 * k / x * found.j0 - found.j1;
    if (k % 2 == 0) {
      const double weight = (k % 4 == 0 ? 2.0 : -2.0) / k;
      total += 2 * found.j0;
      found.evenSum += weight * found.j0;
      found.oddSum += weight * (below - found.j1);
    }
    found.j1 = found.j0;
    found.j0 = below;
    if (k - 1 == order) found.wanted = below;
    if (constexpr double large = 0x1p600; std::fabs(below) > large) {
      found.divideBy(large);
      total /= large;
    }
  }
  found.divideBy(total + found.j0);
  return found;
}

/// The recurrence upwards from the orders 0 and 1. It is stable for Y, and for J up to the order x.
double ascend(long order, double x, double previous, double current) {
  for (long k = 1; k < order && std::isfinite(current); ++k) {
    const double next = 2 * k / x * current - previous;
    previous = current;
    current = next;
  }
  return order == 0 ? previous : current;
}

[[gnu::noinline]] double firstKind(long order, double x) {
  if (std::isinf(x)) return 0;
  if (x >= leastAsymptotic && order < x) return ascend(order, x, asymptotic(0, x).j, asymptotic(1, x).j);
  const bool underflows = order > x && order * std::log(std::numbers::e * x / (2 * order)) < -750;
  return underflows ? 0 : descend(order, x).wanted;
}

[[gnu::noinline]] double secondKind(long order, double x) {
  if (std::isinf(x)) return 0;
  if (x == 0) return -HUGE_VAL;
  if (x >= leastAsymptotic) return ascend(order, x, asymptotic(0, x).y, asymptotic(1, x).y);
  const Descent j = descend(0, x);
  const double logarithm = std::log(x) - std::numbers::ln2 + std::numbers::egamma;
  return ascend(order, x, 2 * inv_pi * (logarithm * j.j0 - 2 * j.evenSum),
                2 * inv_pi * (logarithm * j.j1 - j.j0 / x + j.oddSum));
}

double besselJ(long order, double x) {
  if (std::isnan(x)) return x;
  const double value = firstKind(std::abs(order), std::fabs(x));
  return order % 2 != 0 && (order < 0) != std::signbit(x) ? -value : value;
}

double besselY(long order, double x) {
  if (std::isnan(x) || x < 0) return NAN;
  const double value = secondKind(std::abs(order), x);
  return order % 2 != 0 && order < 0 ? -value : value;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and types.
#define RHIZOME_BESSEL(f, Real)                                        \
  Real j0##f(Real x) noexcept { return besselJ(0, x); }                \
  Real j1##f(Real x) noexcept { return besselJ(1, x); }                \
  Real jn##f(int order, Real x) noexcept { return besselJ(order, x); } \
  Real y0##f(Real x) noexcept { return besselY(0, x); }                \
  Real y1##f(Real x) noexcept { return besselY(1, x); }                \
  Real yn##f(int order, Real x) noexcept { return besselY(order, x); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
RHIZOME_BESSEL(f, float)
RHIZOME_BESSEL(, double)
RHIZOME_BESSEL(l, long double)
}

}  // namespace rhizome::device
