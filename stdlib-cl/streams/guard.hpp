// What a stream does when its buffer throws.
#pragma once

#include <bits/cxxabi_forced.h>

#include "stdlib-cl/streams/console.hpp"

namespace rhizome::device {

/// Calls `action` with the stream's buffer, and returns the bits of state that it gives. An exception sets `badbit`.
template <class Action>
std::ios::iostate withBuffer(std::ios& stream, Action action) {
  try {
    return action(*stream.rdbuf());
  } catch (const __cxxabiv1::__forced_unwind&) {
    throw;  // By this the translator knows libstdc++'s handlers, for which alone a kernel need not unwind.
  } catch (...) {
    stream._M_setstate(std::ios::badbit);
    return std::ios::goodbit;
  }
}

inline void addState(std::ios& stream, std::ios::iostate state) {
  if (state != std::ios::goodbit) stream.setstate(state);
}

}  // namespace rhizome::device
