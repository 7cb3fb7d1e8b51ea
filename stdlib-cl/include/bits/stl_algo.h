// The translator reads this in place of libstdc++'s header of the same name. It overloads the function behind
// `std::sort` with one that suits a device and gives the same result: ties, signed zeros and NaNs end up where they do
// on the host. The names are reserved ones, since the user's macros may be in force.
#ifndef _RHIZOME_STL_ALGO_H
#define _RHIZOME_STL_ALGO_H

#include <bits/c++config.h>

// Later releases compare values here, not iterators.
#if _GLIBCXX_RELEASE > 15 || __cplusplus < 202002L
#include_next <bits/stl_algo.h>
#else

#include <bits/stl_algobase.h>
#include <bits/stl_function.h>

namespace std {

// These are preferred for their constraints, and must be declared before `std::sort` and `std::stable_sort` are
// defined.
template <typename _Iterator, typename _Compare>
  requires contiguous_iterator<_Iterator>
[[gnu::always_inline]] constexpr void __sort(_Iterator __first, _Iterator __last, _Compare __comp);

template <typename _Iterator, typename _Compare>
  requires contiguous_iterator<_Iterator>
constexpr void __stable_sort(_Iterator __first, _Iterator __last, _Compare __comp);

}  // namespace std

#include_next <bits/stl_algo.h>

/// The device library has its own definition.
extern "C" inline bool __rhizome_is_cpu() noexcept { return true; }

namespace std {
namespace __rhizome_sort {

inline constexpr ptrdiff_t __longest_insertion = _S_threshold;

/// Whether no program can tell how often a `_Tp` is copied.
template <typename _Tp>
inline constexpr bool __is_plain = is_trivially_copy_constructible_v<_Tp> && is_trivially_copy_assignable_v<_Tp> &&
                                   is_trivially_copyable_v<_Tp> && is_convertible_v<const _Tp&, _Tp>;
template <typename _First, typename _Second>
inline constexpr bool __is_plain<pair<_First, _Second> > = __is_plain<_First> && __is_plain<_Second>;

/// A copy from a mutable object might choose a template of the user's.
template <typename _Tp>
[[gnu::always_inline]] inline const _Tp& __read(_Tp& __object) {
  return __object;
}

/// libstdc++'s insertion sort, but the indices do not depend on the data. Unrolled, it runs in registers.
template <typename _Iterator, typename _Compare>
[[gnu::always_inline]] inline void __insert_all(_Iterator __first, ptrdiff_t __count, _Compare __comp) {
  using _Tp = iter_value_t<_Iterator>;
  for (ptrdiff_t __next = 1; __next < __count; ++__next) {
    const bool __is_least = __comp(__first + __next, __first);
    auto __precedes = __gnu_cxx::__ops::__val_comp_iter(__comp);
    _Tp __value = __rhizome_sort::__read(__first[__next]);
    bool __is_moving = true;
    for (ptrdiff_t __at = __next; __at > 0; --__at) {
      _Tp __below = __rhizome_sort::__read(__first[__at - 1]);
      _Tp __result = __rhizome_sort::__read(__first[__at]);
      if (__is_moving) __result = __rhizome_sort::__read(__value);
      __is_moving = __is_moving && (__is_least || __precedes(__value, std::__addressof(__below)));
      if (__is_moving) __result = __rhizome_sort::__read(__below);
      __first[__at] = __rhizome_sort::__read(__result);
    }
    _Tp __least = __rhizome_sort::__read(*__first);
    if (__is_moving) __least = __rhizome_sort::__read(__value);
    *__first = __rhizome_sort::__read(__least);
  }
}

/// libstdc++'s `__introsort_loop` without recursion. The ranges that wait lie side by side, left of the current one.
template <typename _Iterator, typename _Compare>
constexpr void __partition_all(_Iterator __first, ptrdiff_t __count, _Compare __comp) {
  constexpr int __depth_bits = 8;
  ptrdiff_t __waiting[2 * 40];  // For each, its start and the depth left to it. No device holds 2^40 elements.
  int __height = 0;
  ptrdiff_t __start = 0;
  ptrdiff_t __end = __count;
  for (ptrdiff_t __depth = 2 * std::__lg(__count);;) {
    if (__end - __start > __longest_insertion) {
      if (__depth > 0) {
        __waiting[__height++] = __start << __depth_bits | --__depth;
        __start = std::__unguarded_partition_pivot(__first + __start, __first + __end, __comp) - __first;
        continue;
      }
      std::__partial_sort(__first + __start, __first + __end, __first + __end, __comp);
    }
    if (__height == 0) return;
    __end = __start;
    __start = __waiting[--__height] >> __depth_bits;
    __depth = __waiting[__height] & ((1 << __depth_bits) - 1);
  }
}

/// libstdc++'s insertion sort has two loops that move elements. With one, neighbouring work-items stay in step.
template <typename _Iterator, typename _Compare>
[[gnu::always_inline]] constexpr void __insert_each(_Iterator __first, ptrdiff_t __count, _Compare& __comp) {
  for (ptrdiff_t __next = 1; __next < __count; ++__next) {
    _Iterator __at = __first + __next;
    const bool __is_least = __next < __longest_insertion && __comp(__at, __first);
    auto __precedes = __gnu_cxx::__ops::__val_comp_iter(__comp);
    iter_value_t<_Iterator> __value = std::move(*__at);
    for (; __at != __first && (__is_least || __precedes(__value, __at - 1)); --__at) *__at = std::move(*(__at - 1));
    *__at = std::move(__value);
  }
}

template <typename _Iterator, typename _Compare>
[[gnu::always_inline]] constexpr void __sort_in_memory(_Iterator __first, ptrdiff_t __count, _Compare __comp) {
  if (__count > __longest_insertion) __rhizome_sort::__partition_all(__first, __count, __comp);
  __rhizome_sort::__insert_each(__first, __count, __comp);
}

/// Batcher's merge exchange. Without the pairs that reach past a shorter range, it sorts that too.
struct __network {
  constexpr __network() {
    int __size = 0;
    for (int __p = __width / 2; __p > 0; __p /= 2)
      for (int __q = __width, __r = 0, __d = __p; __q > __p; __q /= 2, __r = __p, __d = __q - __p)
        for (int __i = 0; __i + __d < __width; ++__i)
          if ((__i & __p) == __r) __pairs[__size++] = {__i, __i + __d};
  }

  static constexpr int __width = 32;
  struct {
    int __low, __high;
  } __pairs[191] = {};
};
inline constexpr __network __batcher;

template <typename _Tp>
inline constexpr bool __is_real = is_same_v<_Tp, float> || is_same_v<_Tp, double>;

/// Whether `_Compare` is `_Order` on plain numbers.
template <typename _Tp, typename _Compare, template <typename> class _Order>
inline constexpr bool __orders_numbers =
    (__is_real<_Tp> || (is_integral_v<_Tp> && !is_same_v<_Tp, bool> && sizeof(_Tp) <= 8)) &&
    (is_same_v<_Compare, __gnu_cxx::__ops::_Iter_comp_iter<_Order<_Tp> > > ||
     is_same_v<_Compare, __gnu_cxx::__ops::_Iter_comp_iter<_Order<void> > > ||
     (is_same_v<_Compare, __gnu_cxx::__ops::_Iter_less_iter> && is_same_v<_Order<_Tp>, less<_Tp> >));

template <typename _Tp>
[[gnu::always_inline]] inline void __order(_Tp& __low, _Tp& __high) {
#pragma float_control(precise, off)  // The numbers are finite.
  const _Tp __a = __low, __b = __high;
  if constexpr (is_same_v<_Tp, float>) {
    __low = __builtin_fminf(__a, __b);
    __high = __builtin_fmaxf(__a, __b);
  } else if constexpr (is_same_v<_Tp, double>) {
    __low = __builtin_fmin(__a, __b);
    __high = __builtin_fmax(__a, __b);
  } else {
    __low = __builtin_elementwise_min(+__a, +__b);
    __high = __builtin_elementwise_max(+__a, +__b);
  }
}

/// Finite numbers that tie are identical, unless one is a negative zero. Without those, every sort gives one result.
template <typename _Tp>
struct __order_test {
  [[gnu::always_inline]] void __add(_Tp) {}
  [[gnu::always_inline]] bool __passes() const { return true; }
  static constexpr _Tp __lowest = __gnu_cxx::__numeric_traits<_Tp>::__min;
  static constexpr _Tp __highest = __gnu_cxx::__numeric_traits<_Tp>::__max;
};

template <typename _Tp>
  requires __is_real<_Tp>
struct __order_test<_Tp> {
  using _Bits = conditional_t<sizeof(_Tp) == 4, int, long>;

  [[gnu::always_inline]] void __add(_Tp __value) {
    __sum += __value;
    __least = __builtin_elementwise_min(__least, __builtin_bit_cast(_Bits, __value));
  }
  [[gnu::always_inline]] bool __passes() const {
    return (__sum - __sum == 0) & (__least != __builtin_bit_cast(_Bits, -_Tp{0}));
  }
  static constexpr _Tp __highest = sizeof(_Tp) == 4 ? __FLT_MAX__ : __DBL_MAX__;
  static constexpr _Tp __lowest = -__highest;

  _Tp __sum = -_Tp{0};
  _Bits __least = __gnu_cxx::__numeric_traits<_Bits>::__max;
};

/// Sorts `__count` numbers, padded to a constant `__width`. Returns false, and does nothing, if they fail the test.
template <bool __rises, typename _Tp>
[[gnu::always_inline]] inline bool __sort_by_network(_Tp* __first, ptrdiff_t __count, ptrdiff_t __width) {
  _Tp __values[__network::__width];
  __order_test<_Tp> __test;
#pragma clang loop unroll(full)
  for (int __at = 0; __at < __network::__width; ++__at) {
    __values[__at] = __rises ? __test.__highest : __test.__lowest;
    if (__at < __width && __at < __count) __test.__add(__values[__at] = __first[__at]);
  }
  if (!__test.__passes()) return false;
#pragma clang loop unroll(full)
  for (size_t __at = 0; __at < extent_v<decltype(__network::__pairs)>; ++__at) {
    const auto [__low, __high] = __batcher.__pairs[__at];
    if (__high < __width)
      __rhizome_sort::__order(__values[__rises ? __low : __high], __values[__rises ? __high : __low]);
  }
#pragma clang loop unroll(full)
  for (int __at = 0; __at < __network::__width; ++__at)
    if (__at < __width && __at < __count) __first[__at] = __values[__at];
  return true;
}

/// Where the network has failed, only the copy need be in memory.
template <typename _Tp, typename _Compare>
[[gnu::always_inline]] inline void __sort_copy(_Tp* __first, ptrdiff_t __count, _Compare __comp) {
  _Tp __copy[__network::__width];
  for (ptrdiff_t __at = 0; __at < __count; ++__at) __copy[__at] = __first[__at];
  __rhizome_sort::__sort_in_memory(__copy, __count, __comp);
  for (ptrdiff_t __at = 0; __at < __count; ++__at) __first[__at] = __copy[__at];
}

/// Returns whether it has sorted the range.
template <typename _Tp, typename _Compare>
[[gnu::always_inline]] inline bool __sort_short(_Tp* __first, ptrdiff_t __count, _Compare& __comp) {
  bool __is_constant = __builtin_constant_p(__count);  // If this were `const`, Clang would settle it at once.
  constexpr bool __rises = __orders_numbers<_Tp, _Compare, less>;
  if constexpr (__rises || __orders_numbers<_Tp, _Compare, greater>) {
    const ptrdiff_t __width = __is_constant ? __count : __longest_insertion;
    if (__count > __width || __width > __network::__width) return false;
    if (__count < 2) return true;
    // The test's branch would keep a CPU's driver from vectorizing across work-items.
    const bool __is_skipped = __is_real<_Tp> && __is_constant && __count <= __longest_insertion && __rhizome_is_cpu();
    if (!__is_skipped && __rhizome_sort::__sort_by_network<__rises>(__first, __count, __width)) return true;
    if (__width > __longest_insertion) {
      __rhizome_sort::__sort_copy(__first, __count, __comp);
      return true;
    }
  }
  if (!__is_constant || __count > __longest_insertion) return false;
  __rhizome_sort::__insert_all(__first, __count, __comp);
  return true;
}

}  // namespace __rhizome_sort

template <typename _Iterator, typename _Compare>
  requires contiguous_iterator<_Iterator>
[[gnu::always_inline]] constexpr void __sort(_Iterator __first, _Iterator __last, _Compare __comp) {
  using _Tp = iter_value_t<_Iterator>;
  if constexpr (is_same_v<iter_reference_t<_Iterator>, _Tp&> && __rhizome_sort::__is_plain<_Tp> && sizeof(_Tp) <= 32)
    if (!__builtin_is_constant_evaluated() &&
        __rhizome_sort::__sort_short(std::__to_address(__first), __last - __first, __comp))
      return;
  __rhizome_sort::__sort_in_memory(__first, __last - __first, __comp);
}

}  // namespace std

#include <rhizome_stable_sort.h>

#endif
#endif
