// The compiler's launcher: what it adds to an object, and the layouts that it checks.
#include <llvm/Support/FormatVariadic.h>

#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Compile : public WithEachCompiler {
 protected:
  /// `Odd` has the members `host` for the host compiler and `clang` for the translator.
  std::string mismatchOf(const std::string& host, const std::string& clang) const {
    write("k.cpp", rootsHeader + "struct Odd {\n#ifdef __RHIZOME_TRANSLATOR__\n" + clang + "\n#else\n" + host +
                       "\n#endif\n};\n"
                       "template <class T> struct Box { T* items[2][3]; };\n"
                       "Box<int> decoy; auto* root = &rhizome::detail::typeRoot<Box<Odd>>;");
    const std::string message = failureOf(wrapped() + "-O2 -c k.cpp");
    EXPECT_FALSE(exists("k.o"));
    const std::string start = "k.cpp:2:8: error: the host compiler and Clang lay out 'Odd' differently: ";
    return message.starts_with(start) ? message.substr(start.size()) : message;
  }
};
WITH_EACH_COMPILER(Compile);

TEST_P(Compile, NeverLetsALayoutDifferInSilence) {
  EXPECT_EQ(mismatchOf("int a, b;", "int b, a;"), "the offset of 'b' is 4 for the host compiler, but 0 for Clang\n");
  EXPECT_EQ(mismatchOf("char a[3];", "char a[4];"), "its size is 3 for the host compiler, but 4 for Clang\n");
  EXPECT_EQ(mismatchOf("int a; char b;", "int a; short b;"),
            "the size of 'b' is 1 for the host compiler, but 2 for Clang\n");
  EXPECT_EQ(mismatchOf("int a; char b, c;", "int a; char b;"), "only the host compiler sees 'c'\n");
  EXPECT_EQ(mismatchOf("int a : 3;", "int a : 4;"), "the width of 'a' is 3 for the host compiler, but 4 for Clang\n");
  EXPECT_EQ(mismatchOf("int a;", "float a;"), "'a' is a floating-point number for only one of them\n");
}

TEST_P(Compile, ChecksTheElementsOfNodeContainers) {
  write("k.cpp", rootsHeader + R"(#include <list>
    struct Odd {
    #ifdef __RHIZOME_TRANSLATOR__
      int extra;
    #endif
      int x;
    };
    std::list<Odd> odds(1);
    auto* root = &rhizome::detail::typeRoot<std::list<Odd>>;)");
  EXPECT_THAT(failureOf(wrapped() + "-c k.cpp"), HasSubstr("lay out 'Odd' differently"));
}

TEST_P(Compile, ReusesTailPaddingWhereTheHostCompilerDoes) {
  std::string source = rootsHeader + "struct Empty {}; struct Made { Made() = default; };\n";
  int count = 0;
  for (const char* members : {"",
                              "B() = default;",
                              "B() = delete;",
                              "B();",
                              "template <class T> B(T);",
                              "~B() = default;",
                              "~B();",
                              "B& operator=(B&&);",
                              "B& operator=(const B&);",
                              "B& operator=(B);",
                              "B& operator=(const B&) = default;",
                              "B& operator=(const B&) = delete;",
                              "B& operator=(int);",
                              "int i = 0;",
                              "int& r;",
                              "const int k;",
                              "[[no_unique_address]] Empty none;",
                              "Empty none;",
                              "Made made[2];",
                              "private: int p; public:",
                              "private: static int s; void f(); public:",
                              "private: int : 3; public:",
                              "union { int u = 0; };"}) {
    for (const char* alignment : {"", "alignas(8)"})
      source += llvm::formatv(
          "namespace n{0} {{ struct {1} B {{ {2} int a; char b; }; struct D{0} : B {{ char c; };\n"
          "auto* root = &rhizome::detail::typeRoot<D{0}>; }\n",
          count++, alignment, members);
  }
  write("k.cpp", source);
  EXPECT_EQ(outputOf(wrapped() + "-w -c k.cpp"), "");
}

TEST_P(Compile, AcceptsEveryKindOfMember) {
  write("k.cpp", rootsHeader + R"(
    #include <bits/stdc++.h>
    struct Empty {};
    struct Base { virtual ~Base(); int id; };
    struct Left : virtual Base { char tag; };
    typedef struct { short s; } Unnamed;
    inline auto closure(int a, double& b) { return [=, &b] { return a + b; }; }
    struct All : Empty, Left {
      static inline int count;
      unsigned low : 3, : 2, high : 20; bool flag : 1;
      enum class Color : char { red } color;
      union { int whole; float part; };
      [[no_unique_address]] Empty nothing;
      Unnamed unnamed; struct Opaque* opaque; int All::*member; void (All::*method)(); int (*function)(int);
      decltype(closure(0, std::declval<double&>())) lambda;
      std::vector<std::vector<bool>> bits; std::map<std::string, std::deque<All>> tree;
      std::unordered_set<int> set; std::variant<int, std::string> choice; std::optional<std::complex<float>> maybe;
      std::tuple<Empty, std::unique_ptr<int[]>, std::weak_ptr<All>> tuple; std::atomic<long> atomic;
      std::mutex mutex; std::ofstream file; std::function<void()> call; std::any any; std::mt19937 random;
    };
    auto* root = &rhizome::detail::typeRoot<All>;)");
  EXPECT_EQ(outputOf(wrapped() + "-gdwarf-4 -c k.cpp"), "");
}

TEST_P(Compile, KeepsDebugInformationOnlyIfAsked) {
  write("k.cpp", "int x;");
  EXPECT_THAT(outputOf(wrapped() + "-c k.cpp; readelf -S k.o"), Not(HasSubstr(".debug")));
  EXPECT_THAT(outputOf(wrapped() + "-g -c k.cpp; readelf -S k.o"), HasSubstr(".debug_info"));
}

TEST_P(Compile, ShowsOnlyTheHostCompilersErrors) {
  write("k.cpp", "int x = missing;");
  EXPECT_EQ(failureOf(wrapped() + "-c k.cpp"), failureOf(GetParam() + std::string(" -c k.cpp")));
}

TEST_P(Compile, DependsOnWhatOnlyTheTranslatorReads) {
  write("device only.hpp", "");
  write("k.cpp", "#ifdef __RHIZOME_TRANSLATOR__\n#include \"device only.hpp\"\n#endif\n");
  EXPECT_THAT(outputOf(wrapped() + "-MD -MP -MF k.d -c k.cpp; cat k.d"),
              ::testing::AllOf(HasSubstr("device\\ only.hpp"), HasSubstr("bin/rhizome-translate")));
}

}  // namespace
}  // namespace rhizome::translator
