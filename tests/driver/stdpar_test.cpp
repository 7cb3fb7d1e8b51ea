// Under --stdpar, what would fail the build of a kernel only keeps a call on the host.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;

using StdparBuild = Workspace;

/// A root that only dead code names is optional, which spares these tests the time of reading <execution>.
TEST_F(StdparBuild, WarnsOfOptionalKernelsThatFailAtAnyStage) {
  write("main.cpp", rootsHeader + R"(
    #include <unistd.h>
    #ifdef __clang__
    using Number = int;
    #else
    using Number = long;
    #endif
    struct Disputed { Number number; void operator()() { ++number; } };
    struct HostOnly { int id; void operator()() { id = getpid(); } };
    struct Unsupported { double x; void operator()() { __float128 wide = x; x = wide * wide / 3; } };
    struct PerThread { int n; void operator()() { thread_local int calls = 0; n = ++calls; } };
    struct Fine { int n; void operator()() { ++n; } };
    inline Disputed variable;
    struct UsesVariable { void operator()() { ++variable.number; } };
    template <class... Kernels> void name() { if (REQUIRED) (write(1, &rhizome::detail::kernelRoot<Kernels>, 0), ...); }
    int main() { name<Disputed, HostOnly, Unsupported, PerThread, Fine, UsesVariable>(); return variable.number; })");
  const std::string build = "rhizome-translate --stdpar --explain g++ $FLAGS main.cpp $RUNTIME -DREQUIRED=";
  const std::string output = outputOf(build + "false; ./a.out");
  EXPECT_THAT(output,
              HasSubstr("warning: a parallel algorithm stays on the host: the host compiler and Clang lay out"));
  EXPECT_THAT(output, HasSubstr("getpid"));
  EXPECT_THAT(output, HasSubstr("stays on the host: a thread_local variable means something else"));
  EXPECT_THAT(output, HasSubstr("has no counterpart in OpenCL"));
  EXPECT_THAT(output, HasSubstr("Fine"));
  EXPECT_THAT(output, ::testing::Not(HasSubstr("error")));
  EXPECT_THAT(failureOf(build + "true"), HasSubstr("error: the host compiler and Clang lay out"));
}

TEST_F(StdparBuild, CompilesAFileThatOnlyTheHostCompilerAccepts) {
  write("main.cpp", "int main(int count, char**) { return __builtin_has_attribute(count, cold); }");
  EXPECT_THAT(outputOf("rhizome-translate --stdpar g++ $FLAGS main.cpp; ./a.out"),
              HasSubstr("main.cpp: warning: any parallel algorithms of this file stay on the host"));
}

}  // namespace
}  // namespace rhizome::translator
