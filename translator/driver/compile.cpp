// Runs the host compiler and Clang's front end at the same time, and then reconciles their results.
#include "translator/driver/compile.hpp"

#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/xxhash.h>

#include <filesystem>
#include <future>

#include "translator/driver/stdpar.hpp"
#include "translator/host_abi/host_closures.hpp"
#include "translator/host_abi/host_code.hpp"
#include "translator/host_abi/host_compiler.hpp"
#include "translator/host_abi/host_symbols.hpp"
#include "translator/host_abi/host_thread_locals.hpp"
#include "translator/host_abi/layout_check.hpp"
#include "translator/host_abi/root_matching.hpp"
#include "translator/host_abi/symbol_matching.hpp"
#include "translator/host_abi/target_matching.hpp"
#include "translator/host_abi/variable_padding.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// A suffix for the object's local symbols. It depends on the object's path too, since one source may be compiled twice
/// for a program.
std::string uniqueSuffixOf(const std::string& source, const std::string& object) {
  return ".rhizome." + std::to_string(llvm::xxh3_64bits(std::filesystem::absolute(source).string() + '\n' + object));
}

/// Adds what the host compiler does not know that the object depends on.
void addDependencies(const std::string& dependencyFile, const Words& files) {
  std::string rules = readFile(dependencyFile);
  std::string added;
  for (const std::string& file : files) {
    std::string escaped;
    for (const char letter : file) {
      if (letter == ' ' || letter == '#') escaped += '\\';
      escaped.append(letter == '$' ? 2 : 1, letter);
    }
    if (!llvm::StringRef(rules).contains(escaped)) added += " " + escaped;
  }
  std::size_t end = 0;
  while ((end = rules.find('\n', end + 1)) != std::string::npos && rules[end - 1] == '\\') continue;
  writeFile(dependencyFile, rules.insert(std::min(end, rules.size()), added));
}

/// If Ninja builds the translator too, it recognises it only by a path relative to the build tree.
std::string translatorAsDependency() {
  const std::string relative = std::filesystem::proximate(translatorPath());
  return relative.starts_with("..") ? translatorPath() : relative;
}

/// Only the host's object says how it lays out closures, so a file in which they differ is parsed a second time.
void matchWithHost(Source source, const HostObject& object, ParsedSource& parsed) {
  const std::unique_ptr<llvm::DWARFContext> dwarf = llvm::DWARFContext::create(object.file());
  matchHostSymbols(parsed, object);
  std::vector<llvm::DWARFDie> rootTypes = matchRoots(parsed, source.host, object, *dwarf);
  HostTargets targets = matchTargets(parsed, source.host, object, *dwarf);
  source.closures = differingClosures(parsed, rootTypes, targets.types, *dwarf);
  source.inlineTargets = targets.areInline;
  if (!source.closures.empty() || !source.inlineTargets.empty()) {
    parsed = parseSource(source, parsed.module->getContext());
    matchHostSymbols(parsed, object);
    rootTypes = matchRoots(parsed, source.host, object, *dwarf);
    targets = matchTargets(parsed, source.host, object, *dwarf);
  }
  checkOptionalLayouts(parsed, targets.types, *dwarf);
  parsed.unit.layoutErrors = checkLayouts(parsed, rootTypes, object, *dwarf);
}

/// Under `--stdpar`, a file that fails with the headers that take over its parallel algorithms is compiled again.
enum class Try : std::uint8_t { Only, WithStdpar, WithoutStdpar };

int compileFile(const CompilerCommand& command, const std::string& source, const std::string& object,
                const KernelOptions& options, Try which) {
  const HostCompiler host = identifyCompiler(command);
  const std::string suffix = uniqueSuffixOf(source, object);
  Words arguments = addedFlags(command, host);
  llvm::append_range(arguments, Words{"-c", "-xc++", source, "-o", object});

  llvm::FileRemover unfinished(object);
  llvm::LLVMContext context;
  std::future<int> status =
      std::async(std::launch::async, which == Try::WithStdpar ? runOrThrow : runProgram, command.with(arguments));
  const Source input{.path = source,
                     .flags = command.languageFlags,
                     .host = host,
                     .uniqueSuffix = suffix,
                     .stdpar = which == Try::WithStdpar};
  ParsedSource parsed;
  try {
    parsed = parseSource(input, context);
  } catch (const UserError&) {
    if (const int failure = status.get()) return failure;  // The user has seen these errors once already.
    HostObject compiled(object);
    if (which != Try::WithoutStdpar || hasRoots(compiled)) throw;
    // Only the host compiler accepts the file, and nothing in it needs a device.
    ObjectEdit edit;
    edit.stripDebugInfo = !command.wantsDebugInfo;
    compiled.rewrite(edit);
    unfinished.releaseFile();
    return 0;
  }
  if (const int failure = status.get()) return failure;

  if (!command.dependencyFile.empty()) {
    parsed.userFiles.push_back(translatorAsDependency());
    addDependencies(command.dependencyFile, parsed.userFiles);
  }
  HostObject compiled(object);
  matchWithHost(input, compiled, parsed);
  if (!host.isClang) reconcileGuards(*parsed.module, compiled);
  ObjectEdit edit;
  edit.stripDebugInfo = !command.wantsDebugInfo;
  edit.suffix = suffix;
  edit.exported = exportLocalSymbols(parsed, compiled, suffix);
  parsed.unit.threadLocals = exportThreadLocals(*parsed.module, compiled, edit);
  edit.padVariables = true;
  for (const std::string& name : paddedVariablesOf(compiled.file()))
    parsed.unit.paddedVariables.push_back(edit.exported.contains(name) ? name + suffix : name);
  parsed.unit.hostBitcode = extractHostCode(parsed, compiled, suffix);
  edit.units = encodeUnit(packUnit(std::move(parsed), options));
  compiled.rewrite(edit);
  unfinished.releaseFile();
  return 0;
}

}  // namespace

Words addedFlags(const CompilerCommand& command, const HostCompiler& host) {
  // Kernels read and write variables behind the optimiser's back, so each must stay where its symbol says.
  Words flags{"-fno-lto", "-ffp-contract=off"};
  if (!host.isClang) flags.emplace_back("-fno-toplevel-reorder");
  if (host.isClang && host.majorVersion >= 17) flags.emplace_back("-fkeep-persistent-storage-variables");
  // A function that g++ merges with an identical one loses its debug information, by which targets are matched.
  if (!host.isClang) flags.emplace_back("-fno-ipa-icf-functions");
  // A variable can be padded only if it has a section of its own, which is known by its name.
  flags.emplace_back("-fdata-sections");
  if (host.isClang) flags.emplace_back("-funique-section-names");
  // Layouts are checked against the debug information, which must describe every class in this very object.
  llvm::append_range(flags, Words{"-g2", "-gno-split-dwarf", "-fno-debug-types-section",
                                  host.isClang ? "-fstandalone-debug" : "-femit-class-debug-always"});
  if (!host.isClang && !command.wantsDebugInfo) flags.emplace_back("-fno-var-tracking");
  if (host.isClang) llvm::append_range(flags, lambdaNumberingFlags);
  // A command that also links has options that mean nothing to this step of it.
  if (host.isClang && command.goal == CompilerCommand::Goal::Program) flags.emplace_back("-Qunused-arguments");
  return flags;
}

Unit packUnit(ParsedSource parsed, const KernelOptions& options) {
  Unit unit = std::move(parsed.unit);
  unit.unchecked = options.unchecked;
  unit.sanitize = options.sanitize;
  unit.fastMath = options.fastMath;
  unit.bitcode = toBitcode(*parsed.module);
  return unit;
}

int compileSource(const CompilerCommand& command, const std::string& source, const std::string& object,
                  const KernelOptions& options) {
  if (!options.stdpar) return compileFile(command, source, object, options, Try::Only);
  try {
    return compileFile(withStdpar(command), source, object, options, Try::WithStdpar);
  } catch (const std::exception& cause) {
    const int status = compileFile(command, source, object, options, Try::WithoutStdpar);
    if (status == 0) llvm::errs() << hostOnlyFileWarning(source, cause.what());
    return status;
  }
}

}  // namespace rhizome::translator
