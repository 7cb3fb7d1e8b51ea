// The slow tests link these kernels again with SANITIZE, which gives up most optimisations.
#pragma once

#include "tests/kernels/on_device.hpp"

namespace rhizome::testing {

struct RHIZOME_KERNEL SanitizerProbe {
  int count = 0;
  void gpuMethod() { ++count; }
};

inline bool isSanitized() { return openclSource<SanitizerProbe>().find("checkAccess") != std::string_view::npos; }

/// For what is true only of optimised code, such as the version that ran or the bytes that were sent.
template <class Matcher>
auto IfOptimized(const Matcher& matcher) {
  return ::testing::Conditional(isSanitized(), ::testing::_, matcher);
}

}  // namespace rhizome::testing
