// How a compiler's command line is taken apart.
#include "translator/host_abi/command.hpp"

#include "tests/driver/workspace.hpp"

namespace rhizome::translator {
namespace {

using ::testing::ElementsAre;
using Command = Workspace;

TEST_F(Command, GivesClangOnlyWhatBearsOnMeaning) {
  const CompilerCommand command =
      parseCommand({}, {"g++", "-DA=1", "-I", "inc", "-fipa-pta", "-Wduplicated-cond", "--param", "x=1", "-O3",
                        "-funsigned-char", "-std=c++23", "-MD", "-MF", "a.d", "-o", "a.o", "-c", "a.cpp"});
  EXPECT_EQ(command.goal, CompilerCommand::Goal::Objects);
  EXPECT_THAT(command.sources, ElementsAre("a.cpp"));
  EXPECT_THAT(command.languageFlags, ElementsAre("-DA=1", "-I", "inc", "-funsigned-char"));
  EXPECT_THAT(command.toolchainFlags, ElementsAre("-std=c++23"));
  EXPECT_THAT(command.flags, ::testing::IsSupersetOf({"-fipa-pta", "--param", "x=1"}));
  EXPECT_EQ(command.output, "a.o");
  EXPECT_EQ(command.dependencyFile, "a.d");
}

TEST_F(Command, KeepsTheLinkersInputsInOrderThroughResponseFiles) {
  write("inputs", "-Wl,--whole-archive 'my lib.a' -Wl,--no-whole-archive");
  const CompilerCommand command = parseCommand({}, {"g++", "a.o", "@" + path("inputs"), "-Llib", "-lm", "-o", "app"});
  EXPECT_EQ(command.goal, CompilerCommand::Goal::Program);
  EXPECT_THAT(command.otherInputs,
              ElementsAre("a.o", "-Wl,--whole-archive", "my lib.a", "-Wl,--no-whole-archive", "-lm"));
}

TEST_F(Command, LeavesOtherWorkToTheCompiler) {
  EXPECT_EQ(parseCommand({}, {"g++", "--version"}).goal, CompilerCommand::Goal::Other);
  EXPECT_EQ(parseCommand({}, {"g++", "-E", "a.cpp"}).goal, CompilerCommand::Goal::Other);
  EXPECT_EQ(parseCommand({}, {"g++", "-r", "a.o", "b.o"}).goal, CompilerCommand::Goal::Other);
  EXPECT_EQ(parseCommand({}, {"g++", "-x", "c++-header", "-c", "pch.cxx"}).goal,
            CompilerCommand::Goal::PrecompiledHeader);
}

TEST_F(Command, FindsTheCompilerBehindAWrapper) {
  EXPECT_THAT(parseCommand({}, {"env", "g++", "a.cpp"}).compiler, ElementsAre("env", "g++"));
}

TEST_F(Command, TheLastDebugLevelCounts) {
  EXPECT_TRUE(parseCommand({}, {"g++", "-g0", "-ggdb3"}).wantsDebugInfo);
  EXPECT_FALSE(parseCommand({}, {"g++", "-g", "-g0", "-gz"}).wantsDebugInfo);
}

}  // namespace
}  // namespace rhizome::translator
