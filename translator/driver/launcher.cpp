#include "translator/driver/launcher.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "translator/driver/allocation_sizes.hpp"
#include "translator/driver/compile.hpp"
#include "translator/driver/failure.hpp"
#include "translator/driver/glue.hpp"
#include "translator/driver/host_compiler.hpp"
#include "translator/driver/interposer.hpp"
#include "translator/driver/object_file.hpp"
#include "translator/driver/program.hpp"
#include "translator/driver/variable_table.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

Words joined(Words first, const Words& second) {
  llvm::append_range(first, second);
  return first;
}

/// Long links come in a response file because they do not fit on a command line, so they go on in one.
std::string responseFile(const Words& words, const TemporaryFolder& folder) {
  std::string text;
  for (const std::string& word : words) {
    for (const char letter : word) text += llvm::isAlnum(letter) ? std::string{letter} : std::string{'\\', letter};
    text += '\n';
  }
  writeFile(folder.file("inputs"), text);
  return "@" + folder.file("inputs");
}

/// Links twice. Only the linker knows which members of which archives belong to the program, so a trial link
/// gathers their units; the real one adds the glue made from them.
int linkProgram(const CompilerCommand& command, const Words& objects, bool explains) {
  const TemporaryFolder folder;
  const std::string output = command.output.empty() ? "a.out" : command.output;
  const std::string inputs = responseFile(joined(objects, command.otherInputs), folder);
  // An undefined function is better reported by the translator, which knows the calls that lead to it.
  const Words trial{inputs, "-o", folder.file("trial"), "-Wl,--unresolved-symbols=ignore-all,--no-gc-sections,-S"};
  if (const Outcome outcome = runQuietly(command.with(trial)); outcome.status != 0) {
    llvm::errs() << outcome.output;
    return outcome.status;
  }
  const HostObject trialProgram(folder.file("trial"));
  const std::vector<Unit> units = trialProgram.units(output);
  Words arguments{inputs, "-o", output};
  bool interposes = false;
  if (llvm::any_of(units, [](const Unit& unit) { return !unit.roots.empty(); })) {
    std::string explanations;
    const format::Catalog catalog = translateProgram(units, explains ? &explanations : nullptr);
    writeFile(folder.file("glue.o"), glueObject(catalog, units));
    llvm::errs() << explanations;
    arguments.insert(arguments.begin(), folder.file("glue.o"));
    interposes = needsAllocationSizes(catalog);
    if (interposes) llvm::append_range(arguments, interposerArguments(command, trialProgram, folder));
  }
  int status = linkWithVariableTable(command, arguments, output, trialProgram, units);
  if (status == 0 && interposes && llvm::sys::fs::is_regular_file(output) &&
      lostLibrary(trialProgram, HostObject(output))) {
    // It has the same name, so `arguments` stay right.
    responseFile(withoutAsNeeded(joined(joined({"-Wl,--no-as-needed"}, objects), command.otherInputs)), folder);
    CompilerCommand keeping = command;
    keeping.flags = withoutAsNeeded(command.flags);
    status = linkWithVariableTable(keeping, withoutAsNeeded(arguments), output, trialProgram, units);
  }
  return status;
}

int buildProgram(const CompilerCommand& command, const KernelOptions& options, bool explains) {
  const TemporaryFolder folder;
  Words objects;
  for (const std::string& source : command.sources) {
    objects.push_back(folder.file(std::to_string(objects.size()) + ".o"));
    if (const int failure = compileSource(command, source, objects.back(), options)) return failure;
  }
  return linkProgram(command, objects, explains);
}

int buildObjects(const CompilerCommand& command, const KernelOptions& options) {
  if (!command.output.empty() && command.sources.size() > 1) throw commandError("'-c -o' takes only one source file");
  for (const std::string& source : command.sources) {
    const std::string object = command.output.empty() ? llvm::sys::path::stem(source).str() + ".o" : command.output;
    if (const int failure = compileSource(command, source, object, options)) return failure;
  }
  const auto isFile = [](const std::string& word) { return llvm::sys::fs::exists(word); };
  return llvm::any_of(command.otherInputs, isFile) ? runProgram(command.with(joined({"-c"}, command.otherInputs))) : 0;
}

}  // namespace

int launchCompiler(const Words& launcher, const Words& words, const KernelOptions& options, bool explains) {
  using enum CompilerCommand::Goal;
  const CompilerCommand command = parseCommand(launcher, words);
  if (command.goal == Program) return buildProgram(command, options, explains);
  if (command.goal == Objects && !command.sources.empty()) return buildObjects(command, options);
  const Words added = command.goal == PrecompiledHeader ? addedFlags(command, identifyCompiler(command)) : Words();
  return runProgram(joined(joined(launcher, words), added));
}

}  // namespace rhizome::translator
