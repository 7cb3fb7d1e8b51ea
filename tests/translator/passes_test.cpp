// Runs passes/NAME.ll for each pass in the pipeline. The file is the IR before the pass, with FileCheck directives for
// the IR after it. A line "; BEFORE: PASS,PASS" names passes to run first, and "; ERROR: TEXT" expects a refusal.
#include <gmock/gmock.h>
#include <llvm/FileCheck/FileCheck.h>

#include <filesystem>

#include "tests/support/ir.hpp"
#include "translator/pipeline/passes.hpp"
#include "translator/pipeline/run_named.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/process.hpp"

namespace rhizome::translator {
namespace {

const std::filesystem::path passTestFolder = std::filesystem::path(__FILE__).parent_path() / "passes";

std::set<std::string> listedPasses() {
  std::set<std::string> names;
  for (const Stage* stage : stages::all())
    for (const Pass& pass : stage->passes) names.insert(pass.name.str());
  return names;
}

std::string directiveIn(llvm::StringRef test, const std::string& name) {
  return test.split("; " + name + ": ").second.split('\n').first.str();
}

/// FileCheck's complaints; empty if `output` satisfies the directives in `test`.
std::string fileCheck(const std::string& test, const std::string& output) {
  std::string complaints;
  llvm::SourceMgr sources;
  sources.setDiagHandler(
      [](const llvm::SMDiagnostic& diagnostic, void* text) {
        llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
        diagnostic.print("", stream, false);
      },
      &complaints);
  llvm::FileCheck checker({});
  const auto add = [&](const std::string& text, const char* name) {
    llvm::SmallString<0> storage;
    const llvm::StringRef canonical = checker.CanonicalizeFile(*llvm::MemoryBuffer::getMemBuffer(text), storage);
    return sources
        .getMemoryBuffer(sources.AddNewSourceBuffer(llvm::MemoryBuffer::getMemBufferCopy(canonical, name), {}))
        ->getBuffer();
  };
  if (checker.readCheckFile(sources, add(test, "test"))) throw std::invalid_argument("bad directives: " + complaints);
  return checker.checkInput(sources, add(output, "output")) ? "" : "no match: " + complaints;
}

/// Type tables for `struct Body { float x, mass; }`, which IR cannot carry.
std::vector<format::Type> bodyTypes() {
  std::vector<format::Type> types(2);
  types[0].key = "4Body";
  types[0].name = "Body";
  types[0].kind = format::Kind::Record;
  types[0].size = 8;
  types[0].fields = {{.name = "x", .type = 1}, {.name = "mass", .type = 1, .offset = 4}};
  types[1].kind = format::Kind::Float;
  types[1].size = 4;
  return types;
}

class EachPass : public ::testing::TestWithParam<std::string> {};

TEST_P(EachPass, TurnsItsInputIntoTheExpectedOutput) {
  const std::string test = readFile(passTestFolder / (GetParam() + ".ll"));
  const auto run = [&](const std::string& pass) {
    return runNamedPasses(testing::Ir(test).module(), directiveIn(test, "BEFORE") + "," + pass, "", bodyTypes());
  };
  const std::string before = run("");
  if (const std::string error = directiveIn(test, "ERROR"); !error.empty()) {
    EXPECT_THAT([&] { run(GetParam()); }, ::testing::ThrowsMessage<UserError>(::testing::HasSubstr(error)));
    return;
  }
  const std::string after = run(GetParam());
  const std::string complaints = fileCheck(test, after);
  EXPECT_TRUE(complaints.empty()) << complaints << after;
  EXPECT_NE(fileCheck(test, before), "") << "The directives hold without the pass, so they do not test it.";
}

INSTANTIATE_TEST_SUITE_P(, EachPass, ::testing::ValuesIn(listedPasses()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(PassList, HasOneTestFileForEachPass) {
  std::set<std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(passTestFolder)) files.insert(entry.path().stem());
  EXPECT_EQ(files, listedPasses());
}

TEST(PassList, NamesNoStageLikeAPass) {
  for (const Stage* stage : stages::all())
    EXPECT_FALSE(listedPasses().contains(stage->name.str())) << stage->name.str();
}

}  // namespace
}  // namespace rhizome::translator
