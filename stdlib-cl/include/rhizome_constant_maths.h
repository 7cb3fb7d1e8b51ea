// g++ evaluates the functions of <math.h> in constant expressions, and Clang does not. The front end reads this before
// a file that relies on that ("translator/frontend/gcc_extensions.hpp").
//
// g++ rounds the exact result. These series carry 113 bits, so they round to the same number in all but rare cases.
// An argument for which a series would be slow or inexact gives NaN, and the call is then no constant.
#pragma once

namespace __rhizome_maths {

using _Wide = __float128;

inline constexpr _Wide __none = __builtin_nan("");
inline constexpr _Wide __ln2 = 0x1.62e42fefa39ef35793c7673007e6p-1Q;
inline constexpr _Wide __pi = 0x1.921fb54442d18469898cc51701b8p1Q;
inline constexpr int __terms = 40;

constexpr _Wide __fabs(_Wide __x) { return __builtin_fabsf128(__x); }
constexpr bool __within(_Wide __x, _Wide __limit) { return __fabs(__x) < __limit; }
constexpr bool __is_positive(_Wide __x) { return __x > 0 && __x < 0x1p2000Q; }

constexpr _Wide __trunc(_Wide __x) {
  return __within(__x, 0x1p100) ? __builtin_copysignf128(static_cast<__int128>(__x), __x) : __x;
}
constexpr _Wide __floor(_Wide __x) { return __trunc(__x) > __x ? __trunc(__x) - 1 : __trunc(__x); }
constexpr _Wide __ceil(_Wide __x) { return -__floor(-__x); }
constexpr _Wide __round(_Wide __x) {
  return __within(__x, 0x1p100) ? __trunc(__x + __builtin_copysignf128(0.5, __x)) : __x;
}

constexpr _Wide __power(_Wide __base, long __exponent) {
  if (__exponent < 0) return 1 / __power(__base, -__exponent);
  return __exponent == 0 ? 1 : __power(__base * __base, __exponent / 2) * (__exponent % 2 ? __base : 1);
}

constexpr _Wide __exp(_Wide __x) {
  if (!__within(__x, 2000)) return __none;
  const long __doublings = __round(__x / __ln2);
  _Wide __sum = 1;
  for (int __k = __terms; __k > 0; --__k) __sum = 1 + __sum * (__x - __doublings * __ln2) / __k;
  return __sum * __power(2, __doublings);
}

/// The series of `atanh` if `__sign` is 1, and of `atan` if it is -1.
constexpr _Wide __odd_series(_Wide __x, int __sign) {
  _Wide __sum = 0;
  for (int __k = __terms; __k >= 0; --__k) __sum = _Wide(1) / (2 * __k + 1) + __sign * __x * __x * __sum;
  return __x * __sum;
}

constexpr _Wide __log(_Wide __x) {
  if (!__is_positive(__x)) return __none;
  int __doublings = 0;
  for (; __x > 1.5; __x /= 2) ++__doublings;
  for (; __x < 0.75; __x *= 2) --__doublings;
  return __doublings * __ln2 + 2 * __odd_series((__x - 1) / (__x + 1), 1);
}

constexpr _Wide __root(_Wide __x, int __degree) { return __x == 0 ? __x : __exp(__log(__x) / __degree); }
constexpr _Wide __sqrt(_Wide __x) { return __root(__x, 2); }
constexpr _Wide __cbrt(_Wide __x) { return __x < 0 ? -__root(-__x, 3) : __root(__x, 3); }
constexpr _Wide __hypot(_Wide __x, _Wide __y) { return __sqrt(__x * __x + __y * __y); }
constexpr _Wide __log2(_Wide __x) { return __log(__x) / __ln2; }
constexpr _Wide __log10(_Wide __x) { return __log(__x) / __log(10); }

constexpr _Wide __pow(_Wide __x, _Wide __y) {
  if (__within(__y, 2000) && __y == __trunc(__y)) return __power(__x, __y);
  return __x == 0 && __y > 0 ? 0 : __exp(__y * __log(__x));
}
constexpr _Wide __exp2(_Wide __x) { return __pow(2, __x); }

/// The sine of `__x` plus `__quarters` right angles.
constexpr _Wide __turned_sine(_Wide __x, long __quarters) {
  if (!__within(__x, 1000)) return __none;
  const long __whole = __round(__x / (__pi / 2));
  __x -= __whole * (__pi / 2);
  __quarters += __whole;
  const int __is_cosine = __quarters & 1;
  _Wide __sum = 1;
  for (int __k = __terms - __is_cosine; __k > 0; __k -= 2) __sum = 1 - __sum * __x * __x / (__k * (__k + 1));
  return (__quarters & 2 ? -__sum : __sum) * (__is_cosine ? 1 : __x);
}
constexpr _Wide __sin(_Wide __x) { return __turned_sine(__x, 0); }
constexpr _Wide __cos(_Wide __x) { return __turned_sine(__x, 1); }
constexpr _Wide __tan(_Wide __x) { return __sin(__x) / __cos(__x); }

/// Halves the angle until the series converges quickly.
constexpr _Wide __atan(_Wide __x) {
  return __fabs(__x) > 0.25 ? 2 * __atan(__x / (1 + __hypot(1, __x))) : __odd_series(__x, -1);
}
constexpr _Wide __atan2(_Wide __y, _Wide __x) {
  if (__x == 0) return __y == 0 ? __none : __builtin_copysignf128(__pi / 2, __y);
  return __x > 0 ? __atan(__y / __x) : __atan(__y / __x) + __builtin_copysignf128(__pi, __y);
}
constexpr _Wide __asin(_Wide __x) { return __atan2(__x, __sqrt((1 - __x) * (1 + __x))); }
constexpr _Wide __acos(_Wide __x) { return __atan2(__sqrt((1 - __x) * (1 + __x)), __x); }

}  // namespace __rhizome_maths

// An overload with `pass_object_size` wins over glibc's function in a call, and is left out when an address is taken.
#define __RHIZOME_OVERLOAD(name, suffix, Real, arguments, ...)                                                       \
  [[gnu::always_inline, gnu::nodebug]] constexpr Real name##suffix(                                                  \
      __VA_ARGS__, const void* const __attribute__((pass_object_size(0))) = nullptr) noexcept {                      \
    if (__builtin_is_constant_evaluated())                                                                           \
      if (const auto __result = __rhizome_maths::__##name arguments; __result == __result) return __result;          \
    return __builtin_##name##suffix arguments;                                                                       \
  }
#define __RHIZOME_UNARY(name)                      \
  __RHIZOME_OVERLOAD(name, f, float, (__x), float __x) \
  __RHIZOME_OVERLOAD(name, , double, (__x), double __x) \
  __RHIZOME_OVERLOAD(name, l, long double, (__x), long double __x)
#define __RHIZOME_BINARY(name)                                      \
  __RHIZOME_OVERLOAD(name, f, float, (__x, __y), float __x, float __y) \
  __RHIZOME_OVERLOAD(name, , double, (__x, __y), double __x, double __y) \
  __RHIZOME_OVERLOAD(name, l, long double, (__x, __y), long double __x, long double __y)

__RHIZOME_UNARY(acos)
__RHIZOME_UNARY(asin)
__RHIZOME_UNARY(atan)
__RHIZOME_UNARY(cbrt)
__RHIZOME_UNARY(ceil)
__RHIZOME_UNARY(cos)
__RHIZOME_UNARY(exp)
__RHIZOME_UNARY(exp2)
__RHIZOME_UNARY(fabs)
__RHIZOME_UNARY(floor)
__RHIZOME_UNARY(log)
__RHIZOME_UNARY(log10)
__RHIZOME_UNARY(log2)
__RHIZOME_UNARY(round)
__RHIZOME_UNARY(sin)
__RHIZOME_UNARY(sqrt)
__RHIZOME_UNARY(tan)
__RHIZOME_UNARY(trunc)
__RHIZOME_BINARY(atan2)
__RHIZOME_BINARY(hypot)
__RHIZOME_BINARY(pow)

// The overloads of <cmath> call these.
#define __builtin_acos ::acos
#define __builtin_acosf ::acosf
#define __builtin_acosl ::acosl
#define __builtin_asin ::asin
#define __builtin_asinf ::asinf
#define __builtin_asinl ::asinl
#define __builtin_atan ::atan
#define __builtin_atanf ::atanf
#define __builtin_atanl ::atanl
#define __builtin_atan2 ::atan2
#define __builtin_atan2f ::atan2f
#define __builtin_atan2l ::atan2l
#define __builtin_cbrt ::cbrt
#define __builtin_cbrtf ::cbrtf
#define __builtin_cbrtl ::cbrtl
#define __builtin_ceil ::ceil
#define __builtin_ceilf ::ceilf
#define __builtin_ceill ::ceill
#define __builtin_cos ::cos
#define __builtin_cosf ::cosf
#define __builtin_cosl ::cosl
#define __builtin_exp ::exp
#define __builtin_expf ::expf
#define __builtin_expl ::expl
#define __builtin_exp2 ::exp2
#define __builtin_exp2f ::exp2f
#define __builtin_exp2l ::exp2l
#define __builtin_floor ::floor
#define __builtin_floorf ::floorf
#define __builtin_floorl ::floorl
#define __builtin_hypot ::hypot
#define __builtin_hypotf ::hypotf
#define __builtin_hypotl ::hypotl
#define __builtin_log ::log
#define __builtin_logf ::logf
#define __builtin_logl ::logl
#define __builtin_log10 ::log10
#define __builtin_log10f ::log10f
#define __builtin_log10l ::log10l
#define __builtin_log2 ::log2
#define __builtin_log2f ::log2f
#define __builtin_log2l ::log2l
#define __builtin_pow ::pow
#define __builtin_powf ::powf
#define __builtin_powl ::powl
#define __builtin_round ::round
#define __builtin_roundf ::roundf
#define __builtin_roundl ::roundl
#define __builtin_sin ::sin
#define __builtin_sinf ::sinf
#define __builtin_sinl ::sinl
#define __builtin_sqrt ::sqrt
#define __builtin_sqrtf ::sqrtf
#define __builtin_sqrtl ::sqrtl
#define __builtin_tan ::tan
#define __builtin_tanf ::tanf
#define __builtin_tanl ::tanl
#define __builtin_trunc ::trunc
#define __builtin_truncf ::truncf
#define __builtin_truncl ::truncl
