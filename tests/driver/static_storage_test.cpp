// Programs that ask the runtime for the extents of their own variables and literals.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class StaticStorage : public WithEachCompiler {
 protected:
  /// The programs print only the checks that fail.
  void SetUp() override {
    write("checks.hpp", R"(
      #include <cstdio>
      #include ")" SOURCE_FOLDER R"(/runtime/support/static_storage.hpp"
      using namespace rhizome::runtime;
      #define CHECK(condition) ((condition) ? 0 : std::puts(#condition))
      inline bool leadsTo(Address address, Address start, std::size_t size) {
        const auto found = staticObjectAt(address);
        return found && found->start == start && found->size == size;
      }
      template <class T> bool isKnown(const T& variable) {
        const Address start = addressOf(&variable), size = sizeof variable;
        return leadsTo(start, start, size) && leadsTo(start + size - 1, start, size);
      }
      template <class T> bool isPadded(const T& variable) {
        return isKnown(variable) && leadsTo(addressOf(&variable + 1), addressOf(&variable), sizeof variable);
      }
    )");
  }

  std::string compiler() const { return wrapped() + "-I" SOURCE_FOLDER " "; }
};
WITH_EACH_COMPILER(StaticStorage);

TEST_P(StaticStorage, KnowsAndPadsEveryVariableHoweverItIsLinked) {
  write("k.cpp", R"(
    #include "checks.hpp"
    #define THREE(declaration, name, ...) declaration name##1[8] __VA_ARGS__; \
      declaration name##2[8] __VA_ARGS__; declaration name##3[8] __VA_ARGS__
    #define CHECK_THREE(name) CHECK(isPadded(name##1)); CHECK(isPadded(name##2)); CHECK(isPadded(name##3))
    struct Tail { long count, values[7]; };
    THREE(double, zeroed);
    THREE(double, filled, = {1, 2});
    THREE(static long, local);
    THREE(static const long, constant, = {3, 4});
    THREE(inline long, shared, = {5});
    THREE(const char* const, names, = {"a"});
    THREE(double*, pointers, = {zeroed1});
    THREE(Tail, tails);
    const long (&temporary)[8] = {1}, (&nextTemporary)[8] = {2};
    template <int> long instance[8];
    int main() {
      THREE(static long, inFunction);
      CHECK_THREE(zeroed); CHECK_THREE(filled); CHECK_THREE(local); CHECK_THREE(constant); CHECK_THREE(shared);
      CHECK_THREE(names); CHECK_THREE(pointers); CHECK_THREE(tails); CHECK_THREE(inFunction);
      CHECK(isPadded(instance<1>) && isPadded(instance<2>));
      CHECK(isPadded(temporary) && isPadded(nextTemporary));
      CHECK(filled2[1] == 2 && *static_cast<const volatile long*>(constant3 + 1) == 4 && pointers2[0] == zeroed1);

      long onStack = 0;
      for (const Address other : {Address(0), Address(1), ~Address(0), addressOf(&onStack), addressOf(new long)})
        CHECK(!staticObjectAt(other) && !readOnlySegmentAt(other));
      const Address literal = addressOf("a literal");
      const auto segment = readOnlySegmentAt(literal + 2);
      CHECK(segment && segment->start <= literal && literal + 10 <= segment->start + segment->size);
      CHECK(!readOnlySegmentAt(addressOf(filled1)));
    })");
  outputOf(compiler() + "-O2 -c k.cpp");
  for (const char* flags : {"-no-pie", "-s -Wl,--gc-sections", "-fuse-ld=gold -Wl,--gc-sections,--strip-all",
                            "-fuse-ld=lld -Wl,--gc-sections -Xlinker -s", "-Wl,-x"}) {
    EXPECT_EQ(outputOf(compiler() + "k.o $RUNTIME " + flags + "; ./a.out"), "") << flags;
    const bool hasLocalSymbols = outputOf("nm a.out 2>&1").find("completed.0") != std::string::npos;
    EXPECT_EQ(hasLocalSymbols, flags == std::string("-no-pie")) << flags;
  }
}

TEST_P(StaticStorage, FollowsLibrariesAsTheyAreLoaded) {
  write("library.cpp", R"(
    static long hidden[5];
    long exported[6];
    extern "C" long* hiddenArray() { return hidden; })");
  write("k.cpp", R"(
    #include <dlfcn.h>
    #include "checks.hpp"
    int main() {
      void* translated = dlopen("./translated.so", RTLD_NOW);
      const auto hidden = reinterpret_cast<long (*(*)())[5]>(dlsym(translated, "hiddenArray"))();
      CHECK(isPadded(*hidden));
      dlclose(translated);
      CHECK(!staticObjectAt(addressOf(hidden)));
      CHECK(isKnown(*static_cast<long(*)[6]>(dlsym(dlopen("./plain.so", RTLD_NOW), "exported"))));
    })");
  outputOf(compiler() + "-shared -fPIC -s library.cpp -o translated.so; g++ -shared -fPIC -s library.cpp -o plain.so");
  EXPECT_EQ(outputOf(compiler() + "k.cpp $RUNTIME; ./a.out"), "");
}

TEST_P(StaticStorage, DoesNotTakeALiteralForTheEndOfAnUnpaddedConstant) {
  write("plain.s", R"(
    .section .rodata
    .globl constant, literal
    .type constant, @object
    .size constant, 4
    constant: .long 1
    literal: .asciz "text"
    .section .note.GNU-stack, "", @progbits
  )");
  write("k.cpp", R"(
    #include "checks.hpp"
    extern const int constant;
    extern const char literal[];
    int main() { CHECK(isKnown(constant) && !staticObjectAt(addressOf(literal))); })");
  EXPECT_EQ(outputOf("g++ -c plain.s; " + compiler() + "k.cpp plain.o $RUNTIME; ./a.out"), "");
}

TEST_P(StaticStorage, LeavesNamedSectionsAndGarbageAlone) {
  write("k.cpp", R"(
    [[gnu::section("entries"), gnu::used]] long first = 1;
    [[gnu::section("entries"), gnu::used]] long second = 2;
    extern "C" char __start_entries[], __stop_entries[];
    void undefined();
    void (*unused[2])() = {undefined};
    int main() { return __stop_entries - __start_entries == 16 ? 0 : 2; })");
  EXPECT_EQ(outputOf(compiler() + "-O2 -Wl,--gc-sections k.cpp; ./a.out"), "");
}

TEST_P(StaticStorage, LeavesOutRedZones) {
  write("k.cpp", "#include \"checks.hpp\"\nlong values[5]; int main() { CHECK(isPadded(values)); }");
  if (run("echo 'int main() {}' >probe.cpp; " + std::string(GetParam()) + " -fsanitize=address probe.cpp").status != 0)
    GTEST_SKIP() << "this compiler's AddressSanitizer is not installed";
  EXPECT_EQ(outputOf(compiler() + "-fsanitize=address k.cpp $RUNTIME; ASAN_OPTIONS=detect_leaks=0 ./a.out"), "");
}

}  // namespace
}  // namespace rhizome::translator
