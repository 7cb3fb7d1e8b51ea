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

}  // namespace
}  // namespace rhizome::translator
