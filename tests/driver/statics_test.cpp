// Programs whose kernels use the host's statics, built optimised with each compiler and run.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using HostStatics = WithEachCompiler;
WITH_EACH_COMPILER(HostStatics);

TEST_P(HostStatics, AreInitialisedOnceAndKeepTheirValues) {
  write("k.cpp", R"(
    #include <cmath>
    #include <cstdio>
    #include <rhizome/rhizome.hpp>
    static int seed = 10, neverWrittenByHost = 1, initialisations = 0;
    static int&& temporary = 5;
    int&& exported = 6;
    static int& onDeviceFirst() { static int value = (++initialisations, seed); return value; }
    inline int& onHostFirst() { static int value = seed * 2; return value; }
    static double& foldedByGcc() { static double value = std::sqrt(4.0); return value; }
    struct RHIZOME_KERNEL K {
      void gpuMethod() {
        int& shared = onDeviceFirst();
        if (rhizome::globalId() != 0) return;
        ++shared, ++onHostFirst(), ++foldedByGcc(), temporary += exported++, ++neverWrittenByHost;
      }
    };
    int main() {
      onHostFirst();
      seed = 100;
      K kernel;
      for (int i = 0; i < 2; ++i) rhizome::Device::best().run(kernel, 1000);
      std::printf("%d %d %g %d %d ", onDeviceFirst(), onHostFirst(), foldedByGcc(), temporary, neverWrittenByHost);
      std::printf("%d", initialisations);
    })");
  EXPECT_EQ(outputOf(wrapped() + "-O2 k.cpp $RUNTIME; ./a.out 2>log || cat log"), "102 22 4 18 3 1");
}

// A type from `std::__cxx11` puts an ABI tag in a name, but compilers differ on which names.
TEST_P(HostStatics, AreFoundHoweverTheCompilerSpellsThem) {
  write("k.cpp", R"(
    #include <cstdio>
    #include <rhizome/rhizome.hpp>
    #include <string>
    using std::string;
    static string La = "a", aL = "b";
    static string&& temporary = string("c");
    namespace { const int fixed = std::puts("") > 0; struct Holder { static inline string member = "d"; }; }
    static string& inFunction(bool first) {
      if (first) { static string twin = "e"; return twin; }
      static string twin = "f";
      return twin;
    }
    inline string& inInline() { static string text = "g"; return text; }
    extern "C" { static char next() { static char letter = 'h'; return letter++; } }
    static string spell(char letter) { return string(1, letter); }
    struct Voice { virtual char say() const { return '?'; } };
    static string launch() {
      struct Local : Voice { char say() const override { return 'z'; } } local;
      struct RHIZOME_KERNEL K {
        Voice* voice;
        string (*speller)(char);
        char (*source)();
        string said;
        void gpuMethod() {
          for (string* text : {&La, &aL, &temporary, &Holder::member, &inFunction(true), &inFunction(false), &inInline()})
            (*text)[0] += fixed;
          said = speller(voice->say()) + source();
        }
      } kernel{&local, spell, next};
      rhizome::Device::best().run(kernel);
      return kernel.said;
    }
    int main() {
      inFunction(true), inFunction(false), inInline(), next();
      string all = launch();
      all += La + aL + temporary + Holder::member + inFunction(true) + inFunction(false) + inInline() + next();
      std::printf("%s", all.c_str());
    })");
  EXPECT_EQ(outputOf(wrapped() + "-O2 k.cpp $RUNTIME; ./a.out 2>log || cat log"), "\nzibcdefghj");
}

}  // namespace
}  // namespace rhizome::translator
