// The translator used alone, and the messages with which it refuses a program.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class Standalone : public Workspace {
 protected:
  std::string refusalOf(const std::string& source) const {
    write("k.cpp", rootsHeader + source);
    std::string message = failureOf("rhizome-translate k.cpp -o k.cl");
    EXPECT_FALSE(exists("k.cl"));
    return message;
  }
};

TEST_F(Standalone, WritesEveryKernelOrTheChosenOne) {
  write("k.cpp", rootsHeader + R"(
    struct RHIZOME_KERNEL First { int x; void gpuMethod() { x = VALUE; } };
    class RHIZOME_KERNEL Second { int y; public: void gpuMethod() { ++y; } };)");
  EXPECT_THAT(outputOf("rhizome-translate k.cpp -o k.cl -- -DVALUE=1234; cat k.cl"),
              AllOf(HasSubstr("kernel void First("), HasSubstr("1234"), HasSubstr("kernel void Second(")));
  outputOf("for n in 0 1; do " CLANG " -x cl -cl-std=CL1.2 -fsyntax-only -DRHIZOME_PROGRAM=$n k.cl; done");
  EXPECT_THAT(outputOf("rhizome-translate k.cpp --kernel Second -- -DVALUE=1"),
              AllOf(HasSubstr("kernel void Second("), Not(HasSubstr("First"))));
  EXPECT_EQ(failureOf("rhizome-translate k.cpp --kernel Third -- -DVALUE=1"),
            "rhizome-translate: error: k.cpp has no kernel 'Third', only First, Second\n");
}

TEST_F(Standalone, DropsChecksAndExactnessOnlyWhenAsked) {
  write("k.cpp", rootsHeader + R"(
    struct RHIZOME_KERNEL K { float x[4]; int i; void gpuMethod() { x[0] = x[i] * x[1] + x[2]; } };)");
  EXPECT_THAT(outputOf("rhizome-translate k.cpp"), AllOf(HasSubstr("recordFault"), HasSubstr("FP_CONTRACT OFF")));
  EXPECT_THAT(outputOf("rhizome-translate --unchecked --fast-math k.cpp"),
              AllOf(Not(HasSubstr("recordFault")), Not(HasSubstr("FP_CONTRACT"))));
  EXPECT_THAT(outputOf("rhizome-translate --fastest k.cpp"), AllOf(Not(HasSubstr("recordFault")), HasSubstr("int i")));
}

TEST_F(Standalone, RefusesSharedVariablesThatNeedAConstructor) {
  const std::string message = refusalOf(R"(
    #include <rhizome/group.hpp>
    struct Counter { int count = 1; };
    struct RHIZOME_KERNEL K {
      int x;
      void gpuMethod() { RHIZOME_SHARED int zero = 0; RHIZOME_SHARED Counter counter; x = zero + counter.count; }
    };)");
  EXPECT_THAT(message,
              AllOf(HasSubstr("'zero' cannot have an initializer"), HasSubstr("'counter' must be of a trivial")));
}

TEST_F(Standalone, ExplainsItselfAndBadCommands) {
  EXPECT_THAT(outputOf("rhizome-translate --help"), HasSubstr("rhizome-translate FILE.cpp"));
  EXPECT_THAT(outputOf("rhizome-translate --version"), ::testing::MatchesRegex("rhizome-translate [0-9.]+\n"));
  EXPECT_THAT(failureOf("rhizome-translate missing.cpp"), HasSubstr("missing.cpp"));
  EXPECT_THAT(failureOf("rhizome-translate no-such-compiler -c a.cpp"), HasSubstr("cannot run 'no-such-compiler'"));
  EXPECT_THAT(refusalOf("int x;"), HasSubstr("k.cpp has no class with RHIZOME_KERNEL"));
}

TEST_F(Standalone, RefusesAClassThatIsNotAnnotated) {
  EXPECT_THAT(refusalOf("struct Plain { void gpuMethod() {} };\n"
                        "auto* launch = &rhizome::detail::kernelRoot<Plain>;"),
              ::testing::StartsWith("k.cpp:2:8: error: 'Plain' is launched as a kernel, but is not marked "
                                    "RHIZOME_KERNEL; write 'struct RHIZOME_KERNEL Plain'\n"));
}

TEST_F(Standalone, RefusesAFunctionWithoutADefinition) {
  EXPECT_EQ(refusalOf("int elsewhere();\n"
                      "int helper() { return elsewhere(); }\n"
                      "struct RHIZOME_KERNEL K { int x; void gpuMethod() { x = helper(); } };"),
            "k.cpp:3:23: error: 'helper' cannot run on a device: 'elsewhere' has no definition that a device can use\n"
            "k.cpp:3:23: note: define it in this target, or in a static library that has rhizome_add_kernels too\n"
            "k.cpp:3:23: note: a device skips code under 'if (!rhizome::onDevice())'\n"
            "k.cpp:4:57: note: 'K::gpuMethod' calls 'helper' here\n");
}

TEST_F(Standalone, RefusesEverythingAtOnceInTheUsersSpelling) {
  EXPECT_EQ(
      refusalOf(R"(#include <fstream>
#include <thread>
template <class Text> void save(const Text& text) {
  std::ofstream file("log");
  std::fopen(text.c_str(), "w");
  std::thread([] {}).join();
}
struct RHIZOME_KERNEL K {
  double x;
  void gpuMethod() {
    [] { save(std::string("a")); }();
    x = static_cast<double>(__float128{x} * x);
  }
};)"),
      R"(k.cpp:13:40: error: 'K::gpuMethod' cannot run on a device: the type '__float128' has no counterpart in OpenCL
k.cpp:13:40: note: use float or double
k.cpp:13:40: note: a device skips code under 'if (!rhizome::onDevice())'
k.cpp:5:17: error: 'save<std::string>' cannot run on a device: 'std::ofstream' needs files
k.cpp:5:17: note: read files before the launch and write them after it; a kernel can use string streams
k.cpp:6:3: error: 'save<std::string>' cannot run on a device: 'fopen' needs files
k.cpp:7:3: error: 'save<std::string>' cannot run on a device: 'std::thread' needs the host's threads
k.cpp:7:3: note: call the thread's function directly, or give each thread's work to a work-item of the launch
k.cpp:12:10: note: 'lambda in K::gpuMethod' calls 'save<std::string>' here
k.cpp:12:5: note: 'K::gpuMethod' calls 'lambda in K::gpuMethod' here
)");
}

TEST_F(Standalone, WarnsOfWhatALaunchWillRefuse) {
  write("k.cpp", R"(#include <rhizome/rhizome.hpp>
    #include <sstream>
    union Word { int* pointer; long number; };
    long double total;
    struct RHIZOME_KERNEL Unions { Word word{}, unused{}, *null = nullptr; void gpuMethod() { word.number = !null; } };
    struct RHIZOME_KERNEL Streams { std::ostringstream log; void gpuMethod() { log << 'a'; } };
    template <class Kernel> void refuse(Kernel kernel) {
      try { rhizome::Device::best().run(kernel); } catch (const rhizome::GraphError& error) { std::puts(error.what()); }
    }
    int main() {
      std::vector<long double> values(2);
      refuse([&] { values[0] = values[1]; });
      refuse([] { total = 1; });
      refuse(Unions{});
      refuse(Streams{});
    })");
  const std::string warnings = outputOf("rhizome-translate g++ $FLAGS k.cpp $RUNTIME");
  EXPECT_THAT(warnings,
              AllOf(HasSubstr("k.cpp:5:95: warning: a launch will refuse 'word', since a 'Word' cannot"),
                    HasSubstr("k.cpp:6:80: warning: a launch will refuse 'log', since a 'std::ostringstream'"),
                    HasSubstr("warning: a launch will refuse 'values', since a 'long double'"),
                    HasSubstr("k.cpp:13:25: warning: a launch will refuse 'total'")));
  EXPECT_EQ(std::ranges::count(warnings, '\n'), 4) << warnings;
  EXPECT_THAT(outputOf("./a.out"), ::testing::ContainsRegex("'values.*'total'.*'word'.*'log'"));
}

TEST_F(Standalone, WarnsOfTwoArgumentsThatChangeOneObject) {
  write("k.cpp", rootsHeader + R"(struct Counter { int n; int next() { return ++n; } int& peek() { return n; } };
    int draw(Counter& from) { return from.next(); }
    int mix(int a, int b) { return a - b; }
    int hostOnly(Counter c) { return mix(c.next(), c.next()); }
    struct RHIZOME_KERNEL K {
      Counter one, many[2];
      int x;
      void gpuMethod() {
        x = mix(one.next(), draw(one));
        x += mix(many[0].next(), many[1].next()) + mix(one.peek(), one.peek()) + mix(one.next(), x++);
      }
    };)");
  EXPECT_EQ(outputOf("rhizome-translate k.cpp --compiler g++ -o k.cl"),
            "k.cpp:10:13: warning: two arguments change 'one', and a device evaluates them in another order than g++; "
            "compute them in separate statements\n");
}

TEST_F(Standalone, WarnsOfTheUsersLongDouble) {
  write("k.cpp", rootsHeader + "struct RHIZOME_KERNEL K { double x; void gpuMethod() { x = x * 0.1L + 1; } };");
  EXPECT_THAT(outputOf("rhizome-translate k.cpp -o k.cl"),
              AllOf(HasSubstr("k.cpp:2:"), HasSubstr("warning: a device computes 'long double' as 'double'")));
}

}  // namespace
}  // namespace rhizome::translator
