// The C++ ABI's record of a thread's active exceptions.
#pragma once

#include <cxxabi.h>

namespace rhizome::runtime::host {

struct Handlers {
  void* caught = nullptr;
  unsigned uncaught = 0;

  static Handlers& ofThread() { return *reinterpret_cast<Handlers*>(abi::__cxa_get_globals()); }
};

}  // namespace rhizome::runtime::host
