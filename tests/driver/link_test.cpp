// The linker's launcher: which units make up a program, and that the runtime finds their kernels.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class Link : public WithEachCompiler {
 protected:
  /// `NAME.cpp` has a kernel `K` of its own that stores `value`, and `NAME()` returns its OpenCL C.
  void writeKernel(const std::string& name, const std::string& value) const {
    write(name + ".cpp",
          "#include <rhizome/device.hpp>\nint helper();\n"
          "namespace { struct RHIZOME_KERNEL K { int x; void gpuMethod() { x = " +
              value +
              "; } }; }\n"
              "std::string_view " +
              name + "() { return rhizome::openclSource<K>(); }");
  }

  void writeMain(const std::string& condition) const {
    write("main.cpp",
          "#include <string_view>\nstd::string_view first(), second();\n"
          "bool has(std::string_view text, const char* part) { return text.find(part) != text.npos; }\n"
          "int main() { return " +
              condition + " ? 0 : 2; }");
  }
};
WITH_EACH_COMPILER(Link);

TEST_P(Link, KeepsNamesakesApartAcrossFilesAndSharedLibraries) {
  writeKernel("first", "1111");
  writeKernel("second", "2222");
  writeMain(R"(has(first(), "1111") && has(second(), "2222"))");
  outputOf(wrapped() + "-O2 -fPIC -flto -ffunction-sections -fdata-sections -c first.cpp second.cpp main.cpp");
  outputOf(wrapped() + "main.o first.o second.o -pie -s -Wl,--gc-sections $RUNTIME -o app; ./app");
  EXPECT_THAT(outputOf("readelf -S app"), ::testing::Not(::testing::HasSubstr(".rhizome")));
  outputOf(wrapped() + "-shared second.o $RUNTIME -o libsecond.so");
  outputOf(wrapped() + "main.o first.o ./libsecond.so $RUNTIME -o app; ./app");
}

TEST_P(Link, TakesTheArchiveMembersThatTheLinkerTakes) {
  writeKernel("first", "helper()");
  write("used.cpp", "int helper() { return 3333; }");
  write("unused.cpp", "int helper() { return 4444; }");
  writeMain(R"(has(first(), "3333"))");
  outputOf(wrapped() + "-c first.cpp used.cpp unused.cpp; ar rc libused.a used.o; ar rc libunused.a unused.o");
  outputOf(wrapped() + "main.cpp first.o -L. -lused -lunused $RUNTIME -o app; ./app");
  EXPECT_THAT(failureOf(wrapped() + "-shared -o broken -fPIC first.cpp $RUNTIME"),
              ::testing::ContainsRegex("^first.cpp:3:[0-9]+: error: .*'helper'"));
  EXPECT_FALSE(exists("broken"));
}

using GccLink = Workspace;

TEST_F(GccLink, LocalTypesOfTwoFilesDifferOnADevice) {
  const std::string local = "#include <typeinfo>\nnamespace { struct Local {}; }\n";
  write("other.cpp", local + "const std::type_info& otherType() { return typeid(Local); }");
  write("main.cpp", "#include <rhizome/device.hpp>\n" + local + R"(
    const std::type_info& otherType();
    struct RHIZOME_KERNEL K { int same = 1; void gpuMethod() { same = typeid(Local) == otherType(); } };
    int main() { K kernel; rhizome::Device::best().run(kernel); return kernel.same; })");
  outputOf("rhizome-translate g++ $FLAGS main.cpp other.cpp $RUNTIME -o app; ./app");
}

TEST_P(Link, RefusesAClassWithTwoDefinitions) {
  const std::string root = "[[maybe_unused]] static auto* root = &rhizome::detail::typeRoot<Point>;";
  write("first.cpp", rootsHeader + "struct Point { int x; };" + root + "int main() {}");
  write("second.cpp", rootsHeader + "struct Point { long x, y; };" + root);
  EXPECT_THAT(failureOf(wrapped() + "first.cpp second.cpp $RUNTIME"),
              ::testing::HasSubstr("'Point' is defined differently in two source files"));
}

TEST_P(Link, ChecksADerivedClassOrAVariableOnlyIfItMayTravel) {
  const std::string classes = rootsHeader + R"(
    struct Base { virtual ~Base() = default; };
    struct Odd : Base {
    #ifdef __RHIZOME_TRANSLATOR__
      long extra;
    #endif
      int x;
    } odd;
    struct RHIZOME_KERNEL K { void gpuMethod() { ++odd.x; } };
    int main() {}
    auto* root = &rhizome::detail::)";
  write("k.cpp", classes + "typeRoot<int>;");
  EXPECT_EQ(outputOf(wrapped() + "k.cpp $RUNTIME; ./a.out"), "");
  for (const char* root : {"typeRoot<Base*>;", "kernelRoot<K>;"}) {
    write("k.cpp", classes + root);
    EXPECT_THAT(failureOf(wrapped() + "k.cpp $RUNTIME"), ::testing::HasSubstr("lay out 'Odd' differently"));
  }
}

}  // namespace
}  // namespace rhizome::translator
