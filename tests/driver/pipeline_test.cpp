// The pipeline as a user meets it: single passes, printed IR, lowering on several cores, and the cache of links.
#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

class Pipeline : public Workspace {
 protected:
  /// A program without the runtime, whose kernel stores `value`.
  void compileProgram(const std::string& value, const std::string& mainBody = "") const {
    write("k.cpp", rootsHeader + R"(
      extern "C" void rhizomeAddGlue(void*) {}
      extern "C" void rhizomeRemoveGlue(void*) {}
      struct RHIZOME_KERNEL K { double out; void gpuMethod() { out = out * 1.1L + )" +
                       value + R"(; } };
      auto* root = &rhizome::detail::kernelRoot<K>;
      int main() {)" + mainBody +
                       "}");
    outputOf("rhizome-translate g++ $FLAGS -c k.cpp");
  }

  /// Returns what the link prints.
  std::string link(const std::string& translator = "rhizome-translate") const {
    return outputOf("XDG_CACHE_HOME=$PWD/cache " + translator + " g++ k.o -o app");
  }

  /// The inode of each entry, which changes when it is written again. A link has one, and its lowering another.
  std::string cacheEntries() const { return outputOf("stat -c %i cache/rhizome-translate/llvmcache-*"); }

  std::ptrdiff_t cacheEntryCount() const { return std::ranges::count(cacheEntries(), '\n'); }
};

TEST_F(Pipeline, RunsListedPassesOnPrintedIr) {
  using ::testing::HasSubstr;
  EXPECT_THAT(outputOf("rhizome-translate --list-passes"), HasSubstr("\nlegalize\n  bind-sanitizer\n  mark-atomics\n"));
  write("k.cpp", rootsHeader + "struct RHIZOME_KERNEL K { int values[4], i; void gpuMethod() { values[i] = 7; } };");
  outputOf("RHIZOME_PRINT_AFTER=extract-kernel rhizome-translate k.cpp -o k.cl 2>k.ll");
  EXPECT_THAT(readFile(path("k.ll")), HasSubstr("define void @K()"));
  EXPECT_THAT(outputOf("rhizome-translate --run-pass analyze,optimize,legalize,place,emit k.ll"),
              ::testing::AllOf(HasSubstr("kernel void K("), HasSubstr("] = 7;")));

  EXPECT_THAT(failureOf("rhizome-translate --run-pass nothing k.ll"), HasSubstr("there is no pass 'nothing'"));
  EXPECT_THAT(failureOf("rhizome-translate --run-pass simplify k.cpp"), HasSubstr("k.cpp:1:1: error:"));
  for (const std::string name : {"prepare", "flatten", "optimize", "legalize", "place", "lower-checks"})
    EXPECT_THAT(outputOf("RHIZOME_PRINT_AFTER=" + name + " rhizome-translate k.cpp -o k.cl"),
                ::testing::AllOf(::testing::StartsWith("; After " + name), HasSubstr("\ndefine ")));
}

TEST_F(Pipeline, SaysWhenAPassIsUnknownOrRunsTooEarly) {
  using ::testing::HasSubstr;
  write("k.ll", R"(
    declare i32 @personality(...)
    define void @recurs() personality ptr @personality {
      invoke void @recurs() to label %done unwind label %failed
    done:
      ret void
    failed:
      %exception = landingpad { ptr, i32 } cleanup
      ret void
    })");
  for (const std::string name : {"extract-kernel", "lower-faults", "place-locals"})
    EXPECT_THAT(failureOf("rhizome-translate --run-pass " + name + " k.ll"), HasSubstr("may need earlier ones"));
  EXPECT_THAT(failureOf("RHIZOME_PRINT_AFTER=nothing rhizome-translate k.ll"), HasSubstr("no pass 'nothing'"));
}

TEST_F(Pipeline, GivesTheSameCodeOnOneCoreAsOnAll) {
  // Each kernel adds a static and a position, whose numbers are in its code.
  std::string source = rootsHeader;
  for (int kernel = 0; kernel < 8; ++kernel)
    source += llvm::formatv(
        "int table{0}[9]; struct RHIZOME_KERNEL K{0} {{ int n;\n"
        "int deep(int k) {{ return k < 2 ? table{0}[n] : deep(k - 1) * deep(k - 2); }\n"
        "void gpuMethod() {{ n = deep(n); } };\n",
        kernel);
  write("k.cpp", source);
  const std::string firstCore = "taskset -c $(taskset -cp $$ | sed 's/.*: //; s/[-,].*//') ";
  const std::string serial = outputOf(firstCore + "rhizome-translate k.cpp");
  EXPECT_THAT(serial, ::testing::HasSubstr("kernel void my_K7("));
  EXPECT_EQ(outputOf("rhizome-translate k.cpp"), serial);
}

TEST_F(Pipeline, ReusesATranslationOnlyForTheSameIrAndTranslator) {
  compileProgram("12345");
  const std::string warning = link();
  EXPECT_THAT(warning, ::testing::HasSubstr("warning: a device computes 'long double'"));
  const std::string program = readFile(path("app"));
  const std::string entry = cacheEntries();

  EXPECT_EQ(link(), warning);
  EXPECT_EQ(cacheEntries(), entry);
  EXPECT_TRUE(readFile(path("app")) == program);

  EXPECT_THAT(link("rhizome-translate --explain"), ::testing::HasSubstr("K\n  reads:"));
  EXPECT_EQ(cacheEntryCount(), 4);
  outputOf("cp $(command -v rhizome-translate) other; echo >>other");
  link("./other");
  EXPECT_EQ(cacheEntryCount(), 6);

  compileProgram("54321");
  link();
  EXPECT_EQ(outputOf("grep -ao '[15][24]3[24][15]\\.0' app | sort -u"), "54321.0\n");
}

TEST_F(Pipeline, DoesNotLowerKernelsAgainAfterAnEditOfTheHostsCode) {
  compileProgram("12345");
  const std::string warning = link();
  compileProgram("12345", R"(const char* volatile text = "edited"; return 4;)");
  EXPECT_EQ(link(), warning);
  EXPECT_EQ(cacheEntryCount(), 3);
  EXPECT_EQ(outputOf("grep -ao 12345.0 app | sort -u; ./app || echo $?"), "12345.0\n4\n");
}

TEST_F(Pipeline, ListsNoTemporaryFileAmongALinksInputs) {
  compileProgram("12345");
  for (const std::string option : {"-Wl,--dependency-file=link.d", "-Xlinker --dependency-file -Xlinker link.d"}) {
    outputOf("rhizome-translate g++ k.o -o app " + option + "; printf '\\napp:\\n\\tfalse\\n' >>link.d");
    EXPECT_THAT(readFile(path("link.d")), ::testing::HasSubstr("k.o"));
    EXPECT_THAT(outputOf("LC_ALL=C make -f link.d app"), ::testing::HasSubstr("is up to date"));
  }
}

TEST_F(Pipeline, TranslatesAgainIfTheCacheIsDamagedOrUnusable) {
  compileProgram("12345");
  link();
  const std::string program = readFile(path("app"));
  for (const char* damage :
       {"sed -i s/12345/99999/ cache/*/llvmcache-*", "truncate -s 3 cache/*/llvmcache-*", "rm -r cache; touch cache"}) {
    outputOf(damage);
    link();
    EXPECT_TRUE(readFile(path("app")) == program) << damage;
  }
}

}  // namespace
}  // namespace rhizome::translator
