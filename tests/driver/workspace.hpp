// A scratch folder in which a test writes a user's files and runs a user's commands.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>

#include "translator/support/process.hpp"

namespace rhizome::translator {

/// One line, so that the lines of a test's source count from 2. It is all that translation needs of Rhizome.
inline const std::string rootsHeader = "#include <rhizome/detail/roots.hpp>\n";

class Workspace : public ::testing::Test {
 protected:
  std::string path(const std::string& name) const { return folder_.file(name); }
  bool exists(const std::string& name) const { return std::filesystem::exists(path(name)); }
  void write(const std::string& name, const std::string& text) const { writeFile(path(name), text); }

  /// The shell has `rhizome-translate` on its path, `$FLAGS` to compile with and `$RUNTIME` to link with.
  Outcome run(const std::string& script) const {
    const std::string tools = std::filesystem::path(TRANSLATOR).parent_path();
    const std::string flags = "FLAGS=-std=c++20 -I" SOURCE_FOLDER "/runtime/include";
    const std::string runtime = "RUNTIME=-L" RUNTIME_FOLDER " -Wl,-rpath," RUNTIME_FOLDER " -lrhizome";
    const std::string quiet = "RHIZOME_LOG=error";  // On a busy machine, a build may be slow enough for a warning.
    return runQuietly(
        {"env", "-C", path("."), flags, runtime, quiet, "sh", "-ec", "PATH='" + tools + "':$PATH\n" + script});
  }

  /// What a script that must succeed prints.
  std::string outputOf(const std::string& script) const { return withStatus(0, script); }
  std::string failureOf(const std::string& script) const { return withStatus(1, script); }

 private:
  std::string withStatus(int status, const std::string& script) const {
    Outcome outcome = run(script);
    EXPECT_EQ(outcome.status, status) << script << '\n' << outcome.output;
    return std::move(outcome.output);
  }

  TemporaryFolder folder_;
};

/// Runs each test with each family of host compilers.
class WithEachCompiler : public Workspace, public ::testing::WithParamInterface<const char*> {
 protected:
  std::string wrapped() const { return std::string("rhizome-translate ") + GetParam() + " $FLAGS "; }
};

#define WITH_EACH_COMPILER(Suite)                                    \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values("g++", CLANG), \
                           [](const auto& info) { return info.index == 0 ? "gcc" : "clang"; })

}  // namespace rhizome::translator
