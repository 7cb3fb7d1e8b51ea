// Splits a command into its compilations and its link. Any other command passes through.
#include "translator/driver/launcher.hpp"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include "translator/driver/compile.hpp"
#include "translator/driver/stdpar.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/link/dependency_file.hpp"
#include "translator/link/link.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

int buildProgram(const CompilerCommand& command, const KernelOptions& options, bool explains) {
  const TemporaryFolder folder;
  Words objects;
  for (const std::string& source : command.sources) {
    objects.push_back(folder.file(std::to_string(objects.size()) + ".o"));
    if (const int failure = compileSource(command, source, objects.back(), options)) return failure;
  }
  return linkProgram(command, objects, {explains, options.sanitize});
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
  if (command.goal == Program) {
    const int status = buildProgram(command, options, explains);
    dropTemporaryDependencies(command);
    return status;
  }
  if (command.goal == Objects && !command.sources.empty()) return buildObjects(command, options);
  Words added = command.goal == PrecompiledHeader ? addedFlags(command, identifyCompiler(command)) : Words();
  if (command.goal == PrecompiledHeader && options.stdpar) llvm::append_range(added, stdparFlags());
  return runProgram(joined(joined(launcher, words), added));
}

}  // namespace rhizome::translator
