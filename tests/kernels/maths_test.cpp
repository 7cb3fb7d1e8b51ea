// <cmath>, <complex>, <random> and the arithmetic that OpenCL C has no type for, against the host.
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <limits>
#include <random>

#include "tests/kernels/mapping.hpp"

namespace rhizome::testing {
namespace {

template <class Element>
std::vector<std::array<Element, 2>> allPairsOf(const std::vector<Element>& values) {
  std::vector<std::array<Element, 2>> pairs;
  for (const Element& first : values)
    for (const Element& second : values) pairs.push_back({first, second});
  return pairs;
}

template <class Real>
std::vector<std::array<Real, 2>> awkwardPairs() {
  using Limits = std::numeric_limits<Real>;
  return allPairsOf<Real>({0, 1, -1, 2.5, -3.5, Real(0.1), Real(-1234.567), Real(1e-20), Limits::min(), Limits::max(),
                           Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()});
}

template <class Real>
std::array<Real, 19> exactFunctions(Real x, Real y) {
  int exponent = 0;
  int quotient = 0;
  Real whole = 0;
  const Real fraction = std::frexp(x, &exponent);
  const Real part = std::modf(x, &whole);
  const Real rest = std::remquo(x, y, &quotient);
  return {std::sqrt(x),
          std::fmod(x, y),
          std::round(x),
          std::rint(x),
          std::floor(x),
          std::fma(x, y, x),
          std::fdim(x, y),
          std::nextafter(x, y),
          std::ldexp(x, -3),
          std::logb(x),
          Real(std::ilogb(x)),
          Real(std::fpclassify(x)),
          Real(std::fabs(x) < 1e9 ? std::lround(x) : 0),
          fraction,
          Real(std::isfinite(x) ? exponent : 0),
          part,
          whole,
          rest,
          Real(std::fabs(x / y) < 7 ? quotient : 0)};
}

template <class Real>
std::array<Real, 23> roundedFunctions(Real x, Real y) {
  return {std::sin(x),      std::cos(x),    std::tan(x),   std::asin(x),     std::acos(x),  std::atan(x),
          std::atan2(x, y), std::sinh(x),   std::cosh(x),  std::tanh(x),     std::asinh(x), std::acosh(x),
          std::atanh(x),    std::exp(x),    std::expm1(x), std::log(x),      std::log2(x),  std::log10(x),
          std::log1p(x),    std::pow(x, y), std::cbrt(x),  std::hypot(x, y), std::erf(x)};
}

TEST(Maths, ExactFunctionsEqualTheHosts) {
  EXPECT_TRUE(MapsLikeHost(awkwardPairs<float>(), [](const auto& in) { return exactFunctions(in[0], in[1]); }));
  EXPECT_TRUE(MapsLikeHost(awkwardPairs<double>(), [](const auto& in) { return exactFunctions(in[0], in[1]); }));
}

TEST(Maths, OtherFunctionsKeepOpenclsBounds) {
  EXPECT_TRUE(MapsLikeHost(
      allPairsOf<double>({0, 0.3, -0.9, 1, 2.5, -17}),
      [](const auto& in) { return std::pair(roundedFunctions(in[0], in[1]), roundedFunctions<float>(in[0], in[1])); },
      {.ulps = 16}));
}

TEST(Maths, BesselFunctionsAreCloseToTheHosts) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto inputs = allPairsOf<double>({0, 1e-300, 1e-9, 1e-4, 1, -1, 2, -3, 2.4048, 7.25, 24.99, 25, 40, 150, 900,
                                          1e9, 1e300, infinity, std::numeric_limits<double>::quiet_NaN()});
  EXPECT_TRUE(MapsLikeHost(inputs,
                           [](const auto& in) {
                             const int order = std::fabs(in[0]) < 1000 ? static_cast<int>(in[0]) : 5;
                             return std::array{::jn(order, in[1]), ::yn(order, in[1]), ::j0(in[1]), ::y1(in[1])};
                           },
                           {.relative = 1e-13, .absolute = 1e-15}));
}

TEST(Maths, GlibcsExtensionsEqualTheHosts) {
  EXPECT_TRUE(MapsLikeHost(awkwardPairs<double>(), [](const auto& in) {
    const auto [x, y] = in;
    int sign = 0;
    double nan = 0;
    ::lgamma_r(x, &sign);
    const int refused = ::setpayload(&nan, std::trunc(y));
    const bool isSmall = std::fabs(x) < 2000;
    return std::array<double, 18>{::roundeven(x),
                                  ::nextup(x),
                                  ::nextdownf(static_cast<float>(x)),
                                  ::fmaxmag(x, y),
                                  ::fminimum(x, y),
                                  ::fmaximum_mag(x, y),
                                  ::fminimum_num(x, y),
                                  ::significand(x),
                                  ::scalb(x, y),
                                  ::fadd(x, y),
                                  ::fabsf64(x),
                                  ::getpayload(&nan),
                                  double(refused),
                                  double(::totalorder(&x, &y)),
                                  double(::llogb(x)),
                                  double(isSmall ? ::fromfp(x, FP_INT_UPWARD, 16) : 0),
                                  double(std::isfinite(x) ? sign : 0),
                                  double(::finite(x))};
  }));
}

template <class Real>
std::array<std::complex<Real>, 2> productAndQuotient(std::complex<Real> x, std::complex<Real> y) {
  return {x * y, x / y};
}

TEST(Maths, ComplexProductsAndQuotientsEqualTheHosts) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const auto inputs = allPairsOf<std::array<double, 2>>(
      {{0, 0}, {1, 0}, {0.1, -0.7}, {-31.5, 1e-3}, {1e300, 1e308}, {1e-310, 3e-300}, {infinity, 1}, {infinity, NAN}});
  EXPECT_TRUE(MapsLikeHost(inputs, [](const auto& in) {
    const std::complex<double> x(in[0][0], in[0][1]);
    const std::complex<double> y(in[1][0], in[1][1]);
    return std::pair(productAndQuotient(x, y), productAndQuotient(std::complex<float>(x), std::complex<float>(y)));
  }));
}

TEST(Maths, ComplexFunctionsAreCloseToTheHostsOnBothSidesOfTheirCuts) {
  EXPECT_TRUE(MapsLikeHost(allPairsOf<double>({0.0, -0.0, 0.4, -0.8, 2, -5}),
                           [](const auto& in) {
                             const std::complex<double> z(in[0], in[1]);
                             return std::array{std::exp(z),
                                               std::log(z),
                                               std::sqrt(z),
                                               std::sin(z),
                                               std::cos(z),
                                               std::tan(z),
                                               std::sinh(z),
                                               std::cosh(z),
                                               std::tanh(z),
                                               std::asin(z),
                                               std::acos(z),
                                               std::atan(z),
                                               std::asinh(z),
                                               std::acosh(z),
                                               std::atanh(z),
                                               std::pow(z + 9.0, z),
                                               std::polar(std::abs(z), std::arg(z))};
                           },
                           {.relative = 1e-13, .absolute = 1e-14}));
}

TEST(Maths, RandomStreamsAreTheHosts) {
  EXPECT_TRUE(MapsLikeHost(std::vector<unsigned>{0, 1, 42, 0xffff'ffff}, [](unsigned seed) {
    std::mt19937 narrow(seed);
    std::mt19937_64 wide(seed);
    std::minstd_rand odd(seed);
    std::uniform_real_distribution<double> real(-2, 5);
    return std::array<double, 9>{real(narrow),
                                 double(std::uniform_int_distribution(-5, 1000)(narrow)),
                                 double(std::uniform_int_distribution<long>(0, 1L << 40)(odd)),
                                 real(wide),
                                 real(odd),
                                 std::uniform_real_distribution<float>()(narrow),
                                 double(narrow()),
                                 double(wide() >> 12),
                                 double(std::bernoulli_distribution(0.5)(odd))};
  }));
}

TEST(Maths, WideIntegersAndBitsEqualTheHosts) {
  const auto inputs = allPairsOf<std::uint64_t>({1, 7, 1ULL << 63, ~0ULL, 0x9e37'79b9'7f4a'7c15});
  EXPECT_TRUE(MapsLikeHost(inputs, [](const auto& in) {
    const auto [x, y] = in;
    const __uint128_t product = __uint128_t{x} * y;
    std::int64_t sum = 0;
    const bool overflows = __builtin_add_overflow(x, static_cast<int>(y), &sum);
    return std::array<std::uint64_t, 8>{std::uint64_t(product >> 64),
                                        std::uint64_t(product % 1'000'000'007),
                                        std::bit_cast<std::uint64_t>(static_cast<double>(product)),
                                        overflows,
                                        std::rotl(x, int(y % 99)),
                                        std::uint64_t(std::countr_zero(x) + std::popcount(y)),
                                        std::bit_floor(x),
                                        std::uint64_t(std::div(static_cast<int>(x), 5).rem + std::labs(sum / 2))};
  }));
}

}  // namespace
}  // namespace rhizome::testing
