// `std::stable_sort` in a tenth of the code, which a driver builds sooner. A device's allocator never returns null, so
// libstdc++'s merges for a short buffer are left out. The comparisons are libstdc++'s, in the same order.
#ifndef _RHIZOME_STABLE_SORT_H
#define _RHIZOME_STABLE_SORT_H

#include <bits/stl_tempbuf.h>

namespace std {
namespace __rhizome_sort {

/// Merges each two neighbouring runs of `__width` elements.
template <typename _Tp, typename _Compare>
constexpr void __merge_runs(_Tp* __from, _Tp* __to, ptrdiff_t __count, ptrdiff_t __width, _Compare& __comp) {
  for (ptrdiff_t __at = 0; __at < __count;) {
    const ptrdiff_t __middle = std::min(__at + __width, __count);
    const ptrdiff_t __end = std::min(__middle + __width, __count);
    for (ptrdiff_t __left = __at, __right = __middle; __at < __end; ++__at) {
      const bool __takes_right = __left == __middle || (__right < __end && __comp(__from + __right, __from + __left));
      __to[__at] = std::move(__from[__takes_right ? __right++ : __left++]);
    }
  }
}

template <typename _Tp, typename _Compare>
constexpr void __merge_sort(_Tp* __first, ptrdiff_t __count, _Tp* __buffer, _Compare& __comp) {
  constexpr ptrdiff_t __first_width = _S_chunk_size;
  for (ptrdiff_t __start = 0; __start < __count; __start += __first_width)
    __rhizome_sort::__insert_each(__first + __start, std::min(+__first_width, __count - __start), __comp);
  _Tp* __from = __first;
  _Tp* __to = __buffer;
  for (ptrdiff_t __width = __first_width; __width < __count || __from != __first; __width *= 2) {
    __rhizome_sort::__merge_runs(__from, __to, __count, __width, __comp);
    std::swap(__from, __to);
  }
}

/// Moves the shorter half to the buffer, or the left if they are equal, and merges from that half's end of the range.
template <typename _Tp, typename _Compare>
constexpr void __merge_halves(_Tp* __first, ptrdiff_t __count, _Tp* __buffer, _Compare& __comp) {
  const ptrdiff_t __moved = __count / 2;
  const bool __rises = __count % 2 == 0;
  const ptrdiff_t __step = __rises ? 1 : -1;
  for (ptrdiff_t __at = 0; __at < __moved; ++__at)
    __buffer[__at] = std::move(__first[(__rises ? 0 : __count - __moved) + __at]);

  ptrdiff_t __saved = __rises ? 0 : __moved - 1;
  ptrdiff_t __kept = __moved;
  for (ptrdiff_t __at = __rises ? 0 : __count - 1; __at != __kept; __at += __step) {
    _Tp* const __left = __rises ? __buffer + __saved : __first + __kept;
    _Tp* const __right = __rises ? __first + __kept : __buffer + __saved;
    const bool __takes_kept = __kept >= 0 && __kept < __count && __comp(__right, __left);
    __first[__at] = std::move(__takes_kept ? __first[__kept] : __buffer[__saved]);
    if (__takes_kept)
      __kept += __step;
    else
      __saved += __step;
  }
}

}  // namespace __rhizome_sort

template <typename _Iterator, typename _Compare>
  requires contiguous_iterator<_Iterator>
constexpr void __stable_sort(_Iterator __first, _Iterator __last, _Compare __comp) {
  if (std::is_constant_evaluated()) return std::__inplace_stable_sort(__first, __last, __comp);
  if (__first == __last) return;
  const ptrdiff_t __count = __last - __first;
  const ptrdiff_t __half = (__count + 1) / 2;
  auto* const __elements = std::__to_address(__first);
  _Temporary_buffer<_Iterator, iter_value_t<_Iterator> > __buffer(__first, __half);
  for (ptrdiff_t __start = 0; __start < __count; __start += __half)
    __rhizome_sort::__merge_sort(__elements + __start, std::min(__half, __count - __start), __buffer.begin(), __comp);
  __rhizome_sort::__merge_halves(__elements, __count, __buffer.begin(), __comp);
}

}  // namespace std

#endif
