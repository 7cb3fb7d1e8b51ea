// What the front end calls in place of the initializer of a variable-length array
// ("translator/frontend/gcc_extensions.hpp").
#pragma once

template <class _Element>
struct __rhizome_array {
  static_assert(__is_trivially_constructible(_Element), "give this array no initializer, or use std::vector");

  __rhizome_array(_Element* __first, unsigned long __bytes) : __first(__first), __count(__bytes / sizeof *__first) {}

  template <int _Rank>
  void __initialize() const {
    for (unsigned long __i = 0; __i < __count; ++__i) __first[__i] = _Element();
  }

  template <int _Rank, unsigned long _Given>
  void __initialize(const _Element (&__values)[_Given]) const {
    static_assert(_Rank == 1 || _Given == 1, "assign to the elements of this array one by one");
    __initialize<_Rank>();
    for (unsigned long __i = 0; __i < _Given && __i < __count; ++__i) __first[__i] = __values[__i];
  }

  _Element* __first;
  unsigned long __count;
};
