// Which links get the interposer, and what it notes beside other allocators and in shared libraries.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::HasSubstr;

/// `probe()` prints, for a block of each form, the form that was noted, or "-" for none. "!" is a wrong note.
const std::string probeSource = R"(
  #include <cstdio>
  #include <cstdlib>
  #include "runtime/support/heap_blocks.hpp"
  using namespace rhizome::runtime;
  static void check(void* block, void (*release)(void*)) {
    const Address start = addressOf(block);
    const auto found = heapBlockAt(start + 20);
    const auto isFreed = watchHeapBlock(start);
    const bool isRight = found && found->start == start && found->size == 44 && !*isFreed;
    release(block);
    std::putchar(!found ? '-' : isRight && *isFreed && !heapBlockAt(start + 20) ? "OAM"[int(found->form)] : '!');
  }
  extern "C" void probe() {
    check(operator new(44), operator delete);
    check(operator new[](44), operator delete[]);
    check(std::malloc(44), std::free);
  })";

const std::string replacedOperators = R"(
  #include <cstdio>
  #include <cstdlib>
  void* operator new(std::size_t size) { if (size == 44) std::putchar('+'); return std::malloc(size); }
  void operator delete(void* block) noexcept { std::free(block); })";

class Interposer : public WithEachCompiler {
 protected:
  void SetUp() override {
    write("probe.cpp", probeSource);
    write("main.cpp", "extern \"C\" void probe(); int main() { probe(); }");
    write("root.cpp", rootsHeader + "auto* root = &rhizome::detail::typeRoot<float*>;");
    outputOf(plain() + "-fPIC -I" SOURCE_FOLDER " -c probe.cpp main.cpp\n" + wrapped() + "-fPIC -c root.cpp");
  }

  std::string plain() const { return std::string(GetParam()) + " $FLAGS "; }
  std::string probeOfProgram(const std::string& more) const {
    return outputOf(wrapped() + "main.o probe.o root.o " + more + " $RUNTIME -o app; ./app");
  }
  void linkLibrary(const std::string& more = "") const {
    outputOf(wrapped() + "-shared probe.o root.o " + more + " $RUNTIME -o libprobe.so");
  }
};
WITH_EACH_COMPILER(Interposer);

TEST_P(Interposer, IsLinkedOnlyIfARootNeedsSizes) {
  const auto writeRoot = [&](const std::string& members) {
    write("root.cpp", rootsHeader + "#include <map>\n#include <memory>\n#include <string>\n#include <vector>\n" +
                          "struct Root { " + members + " } used; auto* root = &rhizome::detail::typeRoot<Root>;");
    outputOf(wrapped() + "-c root.cpp");
  };
  writeRoot("std::map<std::string, std::vector<std::shared_ptr<Root>>> a; std::unique_ptr<Root> b;");
  EXPECT_EQ(probeOfProgram(""), "---");
  EXPECT_EQ(outputOf("nm --defined-only app | grep -E ' (malloc|_Znwm)$|interposer' || true"), "");
  // A `shared_ptr` to a number may own an array, through its deleter.
  for (const char* members :
       {"std::map<int, std::vector<int*>> a;", "std::shared_ptr<int[]> a;", "std::shared_ptr<int> a;"}) {
    writeRoot(members);
    EXPECT_EQ(probeOfProgram(""), "OAM") << members;
  }
}

TEST_P(Interposer, SurvivesTheLinkersOptions) {
  for (const char* options : {"-s -Wl,--as-needed,--gc-sections,-z,now", "-no-pie", "-static-libstdc++"})
    EXPECT_EQ(probeOfProgram(options), "OAM") << options;
  write("hidden.map", "{ local: *; };");
  EXPECT_EQ(probeOfProgram("-Wl,--version-script=hidden.map"), "---");
}

TEST_P(Interposer, KeepsAnAllocatorThatIsLinkedAsNeeded) {
  for (const std::string linker : {"bfd", "gold"}) {
    EXPECT_EQ(probeOfProgram("-fuse-ld=" + linker + " -Wl,-O1,--as-needed -l:libjemalloc.so.2"), "OAM") << linker;
    EXPECT_THAT(outputOf("readelf -d app"), HasSubstr("libjemalloc")) << linker;
  }
}

TEST_P(Interposer, KeepsTheNewHandlerAndBadAlloc) {
  write("main.cpp", R"(
    #include <cstdio>
    #include <new>
    int main(int count, char**) {
      std::set_new_handler([] { std::printf("handler "); std::set_new_handler(nullptr); });
      try { std::printf("%p", operator new(count * (1UL << 60))); } catch (std::bad_alloc&) { std::printf("caught"); }
    })");
  outputOf(plain() + "-c main.cpp");
  EXPECT_EQ(probeOfProgram(""), "handler caught");
}

TEST_P(Interposer, WorksBesideSanitizers) {
  EXPECT_EQ(probeOfProgram("-fsanitize=thread"), "OAM");
  EXPECT_EQ(probeOfProgram("-fsanitize=leak"), "---");
  EXPECT_EQ(probeOfProgram("-fsanitize=undefined"), "OAM");
  EXPECT_EQ(probeOfProgram("-fsanitize=address"), "OAM");
  write("mismatch.cpp", "#include <cstdlib>\nint main() { void* volatile block = new int[2]; std::free(block); }");
  EXPECT_THAT(failureOf(plain() + "-c mismatch.cpp\n" + wrapped() +
                        "-fsanitize=address mismatch.o root.o $RUNTIME -o app; ./app"),
              HasSubstr("alloc-dealloc-mismatch (operator new [] vs free)"));
}

TEST_P(Interposer, LeavesTheProgramsOwnOperatorsInPlace) {
  write("own.cpp", replacedOperators);
  outputOf(plain() + "-w -fPIC -c own.cpp; ar rc libown.a own.o\n" + plain() + "-shared own.o -o libown.so");
  for (const char* own : {"own.o", "libown.a", "-Wl,--no-as-needed ./libown.so"})
    EXPECT_EQ(probeOfProgram(own), "+O+AM") << own;
}

TEST_P(Interposer, TakesNoPartOfAPoolForABlock) {
  write("pool.cpp", R"(
    #include <cstdlib>
    void* operator new(std::size_t size) {
      static char* next = static_cast<char*>(std::malloc(1 << 24)) + 16;
      return (next += (size + 15) / 16 * 16) - (size + 15) / 16 * 16;
    }
    void operator delete(void*) noexcept {})");
  write("main.cpp", R"(
    #include "runtime/support/heap_blocks.hpp"
    using namespace rhizome::runtime;
    int main() { delete new int; return heapBlockAt(addressOf(new int[3]))->size == 1 << 24 ? 0 : 2; })");
  outputOf(plain() + "-w -fPIC -I" SOURCE_FOLDER " -c pool.cpp main.cpp\n" + plain() + "-shared pool.o -o libpool.so");
  for (const char* pool : {"pool.o", "-Wl,--no-as-needed ./libpool.so"}) EXPECT_EQ(probeOfProgram(pool), "") << pool;
}

TEST_P(Interposer, LeavesTheProgramsOwnMallocInPlace) {
  write("own.cpp", R"(
    #include <cstdio>
    extern "C" void* __libc_malloc(std::size_t);
    extern "C" void* malloc(std::size_t size) noexcept {
      if (size >= 44 && size <= 46) std::putchar('+');  // Each operator on the way adds a byte, to keep blocks apart.
      return __libc_malloc(size);
    })");
  outputOf(plain() + "-c own.cpp; ar rc libown.a own.o");
  for (const char* own : {"own.o", "libown.a"}) EXPECT_EQ(probeOfProgram(own), "+O+A+-") << own;
}

TEST_P(Interposer, FollowsJemallocsOwnFunctions) {
  write("main.cpp", R"(
    #include <cstdio>
    #include <cstdlib>
    #include "runtime/support/heap_blocks.hpp"
    using namespace rhizome::runtime;
    extern "C" void* mallocx(std::size_t, int);
    extern "C" void* rallocx(void*, std::size_t, int);
    extern "C" std::size_t xallocx(void*, std::size_t, std::size_t, int);
    extern "C" void dallocx(void*, int);
    extern "C" void sdallocx(void*, std::size_t, int);
    void* show(void* block) {
      const auto found = heapBlockAt(addressOf(block) + 1);
      std::printf("%d ", found ? int(found->size) : -1);
      return block;
    }
    int main() {
      void* block = show(rallocx(show(mallocx(40, 0)), 100, 0));
      xallocx(block, 105, 0, 0);
      dallocx(show(block), 0);
      show(block);
      sdallocx(block = std::malloc(20), 20, 0);
      show(block);
    })");
  outputOf(plain() + "-I" SOURCE_FOLDER " -c main.cpp");
  EXPECT_EQ(probeOfProgram("-l:libjemalloc.so.2"), "40 100 105 -1 -1 ");
  EXPECT_THAT(failureOf(wrapped() + "main.o root.o $RUNTIME"), HasSubstr("mallocx"));
}

TEST_P(Interposer, WorksFromALinkedLibrary) {
  for (const char* options : {"", "-Wl,-Bsymbolic"}) {
    linkLibrary(options);
    EXPECT_EQ(outputOf(plain() + "main.o ./libprobe.so -o app; ./app"), "OAM") << options;
    EXPECT_EQ(outputOf("LD_PRELOAD=libjemalloc.so.2 ./app"), "---") << options;
    EXPECT_EQ(outputOf(wrapped() + "main.o root.o ./libprobe.so $RUNTIME -o app; ./app"), "OAM") << options;
  }
  write("hidden.map", "{ global: probe; local: *; };");
  linkLibrary("-Wl,--version-script=hidden.map");
  EXPECT_EQ(outputOf(plain() + "main.o ./libprobe.so -o app; LD_PRELOAD=libjemalloc.so.2 ./app; ./app"), "------");
}

TEST_P(Interposer, InALoadedLibraryReliesOnTheProgramOrASanitizer) {
  write("main.cpp", R"(
    #include <dlfcn.h>
    #include <cstdlib>
    int main() {
      for (int round = 0; round < 2; ++round) {
        void* library = dlopen("./libprobe.so", RTLD_NOW | (round == 0 ? RTLD_LOCAL : RTLD_GLOBAL));
        reinterpret_cast<void (*)()>(dlsym(library, "probe"))();
        dlclose(library);
        std::free(std::malloc(1));
        delete new int;
      }
    })");
  linkLibrary();
  EXPECT_EQ(outputOf(plain() + "-c main.cpp\n" + plain() + "main.o -o app; ./app"), "------");
  EXPECT_EQ(outputOf(plain() + "-fsanitize=address main.o -o app; ./app"), "OAMOAM");
  EXPECT_EQ(outputOf(wrapped() + "main.o root.o $RUNTIME -o app; ./app"), "OAMOAM");
}

}  // namespace
}  // namespace rhizome::translator
