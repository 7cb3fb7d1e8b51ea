// Makes up the state that a link would have given the passes, from the IR alone.
#include "translator/pipeline/run_named.hpp"

#include "translator/analysis/held_targets.hpp"
#include "translator/pipeline/passes.hpp"
#include "translator/pipeline/runner.hpp"
#include "translator/support/command_error.hpp"

namespace rhizome::translator {
namespace {

std::function<void(PassState&)> passNamed(llvm::StringRef name) {
  for (const Stage* stage : stages::all()) {
    if (stage->name == name) return [stage](PassState& state) { runStage(*stage, state); };
    for (const Pass& pass : stage->passes)
      if (pass.name == name) return pass.run;
  }
  throw commandError("there is no pass '" + name.str() + "'; --list-passes shows them all");
}

std::vector<llvm::Function*> entriesOf(llvm::Module& module, llvm::StringRef kernel) {
  if (!kernel.empty()) {
    llvm::Function* chosen = module.getFunction(kernel);
    if (!chosen || chosen->isDeclaration()) throw commandError("the IR defines no function '" + kernel.str() + "'");
    return {chosen};
  }
  if (llvm::Function* extracted = findKernel(module)) return {extracted};
  std::vector<llvm::Function*> entries;
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && sourceName(function).starts_with("rhizome::detail::enter<"))
      entries.push_back(&function);
  if (!entries.empty()) return entries;
  const auto first = llvm::find_if_not(module, std::mem_fn(&llvm::Function::isDeclaration));
  if (first == module.end()) throw commandError("the IR defines no function");
  return {&*first};
}

/// Adds an empty class for the kernel if there is none, and a type with only a size for each variable that has a key.
std::vector<format::Type> withPlaceholders(std::vector<format::Type> types, const llvm::Module& module) {
  if (types.empty()) types.emplace_back();
  for (const llvm::GlobalVariable& variable : module.globals()) {
    const llvm::StringRef key = metadataString(variable, typeKeyMetadata);
    if (key.empty()) continue;
    format::Type& type = types.emplace_back();
    type.key = key;
    if (variable.getValueType()->isSized())
      type.size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
  }
  return types;
}

/// One line for each result that is not zero or empty.
std::vector<std::string> recordedResults(const PassState& state) {
  const format::Catalog& catalog = state.program.catalog;
  const format::Program& result = state.kernel.result;
  std::vector<std::string> lines;
  for (const auto& [index, reason] : llvm::enumerate(catalog.reasons))
    lines.push_back(llvm::formatv("reason {0}: {1}{2}", index,
                                  reason.exceptionType.empty() ? "" : reason.exceptionType + " ", reason.message));
  for (const auto& [index, position] : llvm::enumerate(catalog.positions))
    lines.push_back(llvm::formatv("position {0}: {1}:{2}", index, position.file, position.line));
  for (const format::Static& variable : catalog.statics)
    lines.push_back(llvm::formatv("static {0}: {1} bytes at {2}", variable.name, variable.size, variable.address));
  const std::pair<const char*, std::uint64_t> figures[] = {
      {"reads vtables", result.readsVtables},
      {"uses the host's bytes as objects", result.storageUse.usesHostBytes()},
      {"needs an environment", result.itemState.needsEnvironment()},
      {"uniform barriers", state.kernel.hasUniformBarriers},
      {"inputs", result.effects.inputs.size()},
      {"conditions to prove", result.proof.failures.size()},
      {"fills", result.proof.fills.size()},
      {"orders memory between groups", state.code.lines.ordering.has_value()},
      {"stack bytes", state.code.stackBytes},
      {"local memory bytes", state.code.sharedBytes},
      {"group block bytes", state.code.groupBlockBytes}};
  for (const auto& [name, value] : figures)
    if (value != 0) lines.push_back(llvm::formatv("{0}: {1}", name, value));
  return lines;
}

}  // namespace

void requirePass(llvm::StringRef name) { passNamed(name); }

std::string listPasses() {
  std::string text;
  for (const Stage* stage : stages::all()) {
    text += stage->name.str() + "\n";
    for (const Pass& pass : stage->passes) text += "  " + pass.name.str() + "\n";
  }
  return text;
}

std::string runNamedPasses(llvm::Module& module, llvm::StringRef names, llvm::StringRef kernel,
                           std::vector<format::Type> types) {
  format::Catalog catalog;
  catalog.types = withPlaceholders(std::move(types), module);
  // The targets that the IR numbers are of no holder.
  for (const llvm::Function& function : module)
    if (const format::TargetId target = targetOfHelper(function); target != format::none)
      catalog.targets.resize(std::max<std::size_t>(catalog.targets.size(), target + 1));
  ProgramState program{catalog};
  program.entries = entriesOf(module, kernel);
  for (const llvm::Function& function : module)
    if (!isLibrary(function)) program.faults.addUserCode(function);
  KernelState kernelState{{"Kernel", "", 0, {}}};
  PassState state{program, kernelState, &module, program.entries.front()};

  llvm::SmallVector<llvm::StringRef> list;
  names.split(list, ',', -1, /*KeepEmpty=*/false);
  for (const llvm::StringRef name : list) {
    passNamed(name)(state);
    verify(*state.module, name);
  }

  const bool isEmitted = !state.code.source.empty();
  std::string text = isEmitted ? state.code.source : llvm::formatv("{0}", *state.module).str();
  for (const std::string& line : recordedResults(state))
    for (const llvm::StringRef part : llvm::split(line, '\n')) text += (isEmitted ? "// " : "; ") + part.str() + "\n";
  return text;
}

}  // namespace rhizome::translator
