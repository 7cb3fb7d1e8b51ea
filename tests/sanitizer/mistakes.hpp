// A kernel here has one mistake on each of a run of lines, and makes the one that a launch chooses.
#pragma once

#include <gmock/gmock.h>

#include <rhizome/rhizome.hpp>

#include "tests/kernels/on_device.hpp"
#include "tests/support/thrown.hpp"

#define ON_THIS_LINE if (line == __LINE__)

namespace rhizome::testing {

/// For each line up to `Kernel::lastLine`, expects a fault there that matches a pattern, or none if that is empty.
template <class Kernel>
void expectMistakes(const Range& range, const std::vector<std::string>& patterns) {
  const Device device = testDevice();
  unsigned line = Kernel::lastLine - patterns.size();
  for (const std::string& pattern : patterns) {
    Kernel kernel(range.itemCount());
    kernel.line = ++line;
    SCOPED_TRACE("line " + std::to_string(kernel.line) + ", " + std::to_string(range.itemCount()) + " items");
    try {
      device.run(kernel, range);
      EXPECT_EQ(pattern, "") << "nothing was found";
    } catch (const KernelFault& fault) {
      EXPECT_NE(pattern, "") << fault.what();
      EXPECT_THAT(fault.what(), ::testing::ContainsRegex(pattern.empty() ? "." : pattern));
      EXPECT_EQ(fault.line(), kernel.line) << fault.what();
    }
  }
}

}  // namespace rhizome::testing
