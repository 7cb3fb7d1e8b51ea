// Closures under each host compiler, which name them and lay them out in their own ways.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

class HostClosures : public WithEachCompiler {
 protected:
  static inline const std::string folder = SOURCE_FOLDER "/tests/driver/closures/";
  static inline const std::string header = "#include \"" + folder + "check.hpp\"\n";

  std::string outputOfProgram(const std::string& arguments) const {
    return outputOf(wrapped() + arguments + " $RUNTIME -o app; ./app");
  }

  /// The compiler's errors for a launch of `kernel`, which must be one.
  std::string errorFor(const std::string& kernel) const {
    write("k.cpp", "#include <rhizome/device.hpp>\nvoid function(); void f(rhizome::Device device) { device.run(" +
                       kernel + "); }");
    const std::string errors = outputOf("! " + wrapped() + "-c k.cpp 2>log; grep error: log");
    EXPECT_EQ(std::ranges::count(errors, '\n'), 1) << errors;
    return errors;
  }
};
WITH_EACH_COMPILER(HostClosures);

TEST_P(HostClosures, AreToldApartWhereverTheyAreWritten) {
  EXPECT_EQ(outputOfProgram("-O2 " + folder + "names.cpp"), "");
}

TEST_P(HostClosures, TakeTheHostsLayout) { EXPECT_EQ(outputOfProgram(folder + "layouts.cpp"), ""); }

TEST_P(HostClosures, AreToldApartAsTargetsBesideClassesThatALibraryHides) {
  write("plain.cpp", "#include <functional>\nstd::function<int(int)> untranslated() { return [](int) { return 0; }; }");
  EXPECT_EQ(outputOf(wrapped() + "-c " + folder + "targets_library.cpp -o library.o; ar rc library.a library.o; " +
                     GetParam() + " -c plain.cpp"),
            "");
  EXPECT_EQ(outputOfProgram("-O2 " + folder + "targets.cpp plain.o library.a"), "");
}

TEST_P(HostClosures, MayBeSharedByFiles) {
  write("shared.hpp", header + R"(
    struct Adder {
      int base;
      long add(int value) const { return base + value; }
      auto adding(int value) const {
        const int k = 2;
        return [=, *this](auto x) { return add(value) + x * (k + 1) - x; };
      }
      auto plus(const int& value) const { return [&](int) { return add(value); }; }
    };
    inline long launched(int value) { return valueOf([=](int x) { return x * value; }); }
    static const auto own = [](int) { return OWN; };
    long other(int value);)");
  write("a.cpp", R"(#define OWN 1
    #include "shared.hpp"
    int main() {
      const Adder adder{10};
      CHECK(valueOf(adder.adding(1)) == 17 && valueOf(adder.plus(2)) == 12 && launched(2) == 6 && valueOf(own) == 1);
      CHECK(other(3) == 13 + 9 + 2);
    })");
  // This file has code for a closure that only the first launches, and the next has neither.
  write("b.cpp", R"(#define OWN 2
    #include "shared.hpp"
    long other(int value) {
      const Adder adder{10};
      return valueOf([&](int) { return adder.plus(value)(0); }) + launched(value) + valueOf(own);
    })");
  write("c.cpp", "#define OWN 3\n#include \"shared.hpp\"");
  EXPECT_EQ(outputOfProgram("-O2 c.cpp b.cpp a.cpp"), "");
}

TEST_P(HostClosures, AreNeverGuessed) {
  write("k.cpp", header + R"(
    #ifdef __RHIZOME_TRANSLATOR__
    #define LAUNCHES launch([] { std::puts("a"); }), launch([] { std::puts("b"); })
    #else
    #define LAUNCHES launch([] { std::puts("b"); })
    #endif
    int main() { LAUNCHES; })");
  EXPECT_THAT(failureOf(wrapped() + "-c k.cpp"),
              HasSubstr("k.cpp:8:18: error: cannot tell which of the host compiler's"));

  write("k.cpp", header + R"(int main(int count, char**) {
      launch([&] {
    #ifdef __RHIZOME_TRANSLATOR__
        ++count;
    #endif
      });
    })");
  EXPECT_THAT(failureOf(wrapped() + "-c k.cpp"),
              AllOf(HasSubstr("k.cpp:3:14: error: "), HasSubstr("only Clang sees 'count'; name each capture")));
}

TEST_P(HostClosures, RefuseToCopyACaptureThatOnlyTheHostHas) {
  write("k.cpp", header + R"(int main(int count, char**) {
      const auto make = [](int first, int second) {
        return [=](int) {
    #ifndef __RHIZOME_TRANSLATOR__
          if (!rhizome::onDevice()) return first;
    #endif
          return second;
        };
      };
      const auto closure = make(count, 5);
      CHECK(valueOf(closure) == 5);
      const auto refuses = [](auto action) {
        try { action(); } catch (const rhizome::GraphError& error) { std::puts(error.what()); }
      };
      refuses([&] { return rhizome::serialize(closure); });
      std::vector<std::remove_const_t<decltype(closure)>> made;
      refuses([&] { rhizome::Device::best().run([&] { made.push_back(make(1, 2)); }); });
    })");
  const std::string output = outputOfProgram("k.cpp");
  EXPECT_THAT(output,
              AllOf(HasSubstr("only the host compiler makes"), HasSubstr("made[0].first"), Not(HasSubstr("k.cpp:12"))));
  EXPECT_EQ(std::ranges::count(output, '\n'), 2) << output;
}

TEST_P(HostClosures, GetOneErrorIfTheyCannotBeLaunched) {
  for (const char* kernel : {"42", "[](const char*) {}", "[](int, int, int, int) {}"})
    EXPECT_THAT(errorFor(kernel), HasSubstr("a kernel needs a public gpuMethod(), or an operator() that takes"));
  EXPECT_THAT(errorFor("[](double) {}"), HasSubstr("must be integers or auto"));
  EXPECT_THAT(errorFor("function"), HasSubstr("launch a lambda that calls it"));
}

TEST_F(Workspace, ExplainsAClosureByItsLineAndCaptures) {
  write("k.cpp", R"(#include <rhizome/device.hpp>
    void copy(rhizome::Device device, std::vector<int>& to, const std::vector<int>& from) {
      device.run([&](std::size_t i) { to[i] = from[i]; }, to.size());
    })");
  EXPECT_THAT(outputOf("rhizome-translate --explain k.cpp -- $FLAGS"),
              AllOf(HasSubstr("lambda at k.cpp:3\n  reads:\n    from[...]"), HasSubstr("writes:\n    to[...]")));
}

}  // namespace
}  // namespace rhizome::translator
