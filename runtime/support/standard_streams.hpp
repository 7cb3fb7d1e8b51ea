// The streams that a kernel may print to.
#pragma once

#include <array>
#include <cstdio>
#include <iostream>

#include "format/console.hpp"

namespace rhizome::runtime {

/// In the order of `format::Channel`.
inline constexpr std::array<std::ostream*, format::consoleCount> consoles{&std::cout, &std::cerr, &std::clog};

struct StandardStream {
  const char* name;
  void* address;
};

inline std::array<StandardStream, 5> standardStreams() {
  return {{{"std::cout", &std::cout},
           {"std::cerr", &std::cerr},
           {"std::clog", &std::clog},
           {"stdout", stdout},
           {"stderr", stderr}}};
}

}  // namespace rhizome::runtime
