// The trial link, the translation or its cached result, and the real link.
#include "translator/link/link.hpp"

#include "format/encoding.hpp"
#include "translator/link/allocation_sizes.hpp"
#include "translator/link/cache.hpp"
#include "translator/link/glue.hpp"
#include "translator/link/interposer.hpp"
#include "translator/link/program.hpp"
#include "translator/link/variable_table.hpp"
#include "translator/link/wrapped_functions.hpp"
#include "translator/pipeline/runner.hpp"

namespace rhizome::translator {
namespace {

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

/// What translation adds to a link.
struct LinkTranslation {
  std::string glueObject;
  std::string messages;  ///< Warnings and explanations, which each link prints.
  bool needsInterposer = false;
  format::ItemStateUse itemState = {};  ///< Of all kernels together.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(glueObject, messages, needsInterposer, itemState);
  }
};

/// The part of that work which only the kernels' own code decides.
struct Lowering {
  format::Catalog catalog;
  std::string warnings;
  std::string explanations;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(catalog, warnings, explanations);
  }
};

template <class Result>
Result cached(llvm::ArrayRef<llvm::StringRef> inputs, llvm::function_ref<Result()> compute) {
  if (!printAfterName().empty()) return compute();
  const CacheEntry entry(inputs);
  if (const std::optional<std::string> found = entry.load()) return format::decode<Result>(*found);
  Result result = compute();
  entry.store(format::encode(result));
  return result;
}

LinkTranslation translateUnits(std::span<const Unit> units, bool explains) {
  LinkTranslation translation;
  llvm::raw_string_ostream messages(translation.messages);
  LoweringReport report{messages, explains};
  const auto reuse = [&](llvm::StringRef inputs, format::Catalog& catalog, llvm::function_ref<void()> lower) {
    const std::string earlierWarnings = translation.messages;
    auto lowering = cached<Lowering>({"lowering", inputs, llvm::toStringRef(explains)}, [&] {
      lower();
      return Lowering{std::move(catalog), translation.messages.substr(earlierWarnings.size()), report.explanations};
    });
    catalog = std::move(lowering.catalog);
    translation.messages = earlierWarnings + lowering.warnings;
    report.explanations = std::move(lowering.explanations);
  };
  try {
    const format::Catalog catalog = translateProgram(units, report, reuse);
    translation.glueObject = glueObject(catalog, units);
    translation.needsInterposer = needsAllocationSizes(catalog);
    translation.itemState = itemStateUseOf(catalog);
  } catch (...) {
    llvm::errs() << translation.messages;  // The warnings that came before the error.
    throw;
  }
  messages << report.explanations;
  return translation;
}

}  // namespace

int linkProgram(const CompilerCommand& command, const Words& objects, LinkOptions options) {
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
  std::vector<Unit> units = trialProgram.units(output);
  for (Unit& unit : units) unit.sanitize |= options.sanitizes;
  Words arguments{inputs, "-o", output};
  bool interposes = false;
  if (llvm::any_of(units, [](const Unit& unit) { return !unit.roots.empty(); })) {
    const auto translation = cached<LinkTranslation>(
        {"link", trialProgram.unitBytes(), llvm::toStringRef(options.explains), llvm::toStringRef(options.sanitizes)},
        [&] { return translateUnits(units, options.explains); });
    llvm::errs() << translation.messages;
    writeFile(folder.file("glue.o"), translation.glueObject);
    arguments.insert(arguments.begin(), folder.file("glue.o"));
    llvm::append_range(arguments, wrappingArguments(translation.itemState, trialProgram));
    interposes = translation.needsInterposer;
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

}  // namespace rhizome::translator
