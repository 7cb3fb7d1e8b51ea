// Faults and exceptions come with the calls that led to them.
#include "tests/sanitizer/mistakes.hpp"

namespace rhizome::testing::traced {

constexpr unsigned helpersLine = __LINE__ + 1;
int inner(const std::vector<int>& row, int mode) { return mode == 0 ? row[5] : mode == 1 ? row.at(5) : row.data()[50]; }
[[gnu::noinline]] int outer(const std::vector<int>& row, int mode) { return inner(row, mode) + 1; }
int descend(const std::vector<int>& row, int mode, int depth) {
  return depth == 0 ? outer(row, mode) : descend(row, mode, depth - 1) ^ depth;
}

template <bool catches>
struct RHIZOME_KERNEL Caller {
  std::vector<int> row{1, 2, 3};
  int mode = 0;
  int depth = 1;
  int result = 0;

  static constexpr unsigned line = __LINE__ + 1;
  void work() { result = descend(std::vector(row), mode, depth); }
  void gpuMethod() {
    if (globalId() != 2) return;
    if constexpr (!catches)
      return work();
    else
      try {
        work();
      } catch (const std::out_of_range&) {
        result = outer(std::vector<int>(9), 0);
        throw;
      } catch (int) {
        result = 0;
      }
  }
};

std::vector<std::string> namesIn(const std::vector<StackFrame>& trace) {
  std::vector<std::string> names;
  names.reserve(trace.size());
  for (const StackFrame& frame : trace) names.push_back(frame.function.substr(frame.function.rfind(':') + 1));
  return names;
}

const std::vector<std::string> calls{"gpuMethod", "work", "descend", "descend", "outer", "inner"};

TEST(Traces, LeadFromTheKernelToTheFault) {
  for (const int mode : {0, 2}) {
    Caller<false> kernel{.mode = mode};
    const auto fault = thrownBy<KernelFault>([&] { testDevice().run(kernel, 4); });
    ASSERT_EQ(namesIn(fault.trace()), calls) << fault.what();
    EXPECT_EQ(fault.trace()[1].line, kernel.line);
    EXPECT_EQ(fault.trace().back(), (StackFrame{"rhizome::testing::traced::inner", __FILE__, helpersLine}));
    EXPECT_THAT(fault.what(), HasSubstr("\n  called from rhizome::testing::traced::outer at " __FILE__ ":" +
                                        std::to_string(helpersLine + 1)));
    EXPECT_EQ(lastThrow(), std::nullopt);
  }
}

TEST(Traces, KeepBothEndsOfADeepRecursion) {
  Caller<false> kernel{.depth = 100};
  const auto names = namesIn(thrownBy<KernelFault>([&] { testDevice().run(kernel, 4); }).trace());
  EXPECT_EQ(names.front(), "gpuMethod");
  EXPECT_EQ(names.back(), "inner");
}

TEST(Traces, OfAnExceptionLeadToItsFirstThrow) {
  const auto check = [](auto kernel) {
    EXPECT_THROW(testDevice().run(kernel, 4), std::out_of_range);
    const ThrowSite site = lastThrow().value_or(ThrowSite());
    EXPECT_EQ(site.workItem, 2U);
    EXPECT_EQ(site.line, helpersLine);
    EXPECT_EQ(namesIn(site.trace), calls);
  };
  check(Caller<false>{.mode = 1});
  check(Caller<true>{.mode = 1});
}

}  // namespace rhizome::testing::traced
