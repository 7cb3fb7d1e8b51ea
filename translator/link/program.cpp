// Merges the units' type tables by key, and links their IR into one module.
#include "translator/link/program.hpp"

#include <llvm/Linker/Linker.h>

#include "translator/link/layout_errors.hpp"
#include "translator/link/pruning.hpp"
#include "translator/link/table_merger.hpp"
#include "translator/pipeline/lower.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

/// Adds the lasting names of the unit's functions to `names`, by their symbols on the host.
void linkInto(llvm::Module& program, const Unit& unit, llvm::StringMap<std::string>& names) {
  std::unique_ptr<llvm::Module> module = fromBitcode(unit.bitcode, program.getContext());
  for (llvm::Function& function : *module) {
    if (const llvm::StringRef name = metadataString(function, lastingNameMetadata); !name.empty())
      names.try_emplace(metadataString(function, hostSymbolMetadata), name);
    function.setMetadata(lastingNameMetadata, nullptr);
  }
  // The host's linker has already rejected duplicates. Where it allowed one, the first definition wins.
  for (llvm::GlobalValue& global : module->global_values())
    if (const llvm::GlobalValue* first = program.getNamedValue(global.getName()))
      if (first->isStrongDefinitionForLinker() && !first->hasLocalLinkage() && global.hasExternalLinkage() &&
          !global.isDeclaration())
        global.setLinkage(llvm::GlobalValue::WeakAnyLinkage);
  if (llvm::Linker::linkModules(program, std::move(module))) throw InternalError("the units cannot be linked");
}

std::vector<std::string> binaryLiteralsOf(const llvm::Module& program) {
  std::set<std::string> found;
  for (const llvm::GlobalVariable& variable : program.globals()) {
    if (!clang_names::isStringLiteral(variable)) continue;
    const auto* letters = llvm::dyn_cast<llvm::ConstantDataArray>(variable.getInitializer());
    for (unsigned index = 0; letters && index + 1 < letters->getNumElements(); ++index) {
      if (letters->getElementAsInteger(index) != 0) continue;
      found.insert(letters->getRawDataValues().str());
      break;
    }
  }
  return {found.begin(), found.end()};
}

format::Catalog translateUnitsOnce(std::span<const Unit> units, LoweringReport& report, const LoweringMemo& memo) {
  format::Catalog catalog;
  const TableMerger tables(units, catalog);
  llvm::LLVMContext context;
  llvm::Module module("program", context);
  llvm::StringMap<std::string> functionNames;
  for (const Unit& unit : units) linkInto(module, unit, functionNames);
  if (llvm::any_of(units, std::mem_fn(&Unit::sanitize))) markSanitized(module);
  tables.annotateTargets(module);
  catalog.binaryLiterals = binaryLiteralsOf(module);
  lowerKernels(module, tables.requests(), catalog, report, memo);
  for (format::Function& function : catalog.functions)
    function.name = functionNames.lookup(catalog.symbols[function.symbol]);
  pruneCatalog(catalog);
  if (!tables.layoutErrorIn(catalog).empty())
    refuseRootsWithLayoutErrors(catalog, tables.optionalRoots(),
                                [&](const format::Catalog& part) { return tables.layoutErrorIn(part); });
  llvm::StringSet<> warned;  // An algorithm has several kernels.
  for (const format::Program& program : catalog.programs)
    if (!program.refusal.empty() && warned.insert(program.refusal).second)
      report.warnings << asHostFallbackWarning(program.refusal) << '\n';
  return catalog;
}

}  // namespace

format::Catalog translateProgram(std::span<const Unit> units, LoweringReport& report, const LoweringMemo& memo) {
  try {
    return translateUnitsOnce(units, report, memo);
  } catch (const InternalError& error) {
    // A pass over the whole program cannot say whose code it failed on, so all optional kernels are left out.
    const auto hasOptional = [](const Unit& unit) {
      return llvm::any_of(unit.roots, std::mem_fn(&UnitRoot::isOptional));
    };
    if (llvm::none_of(units, hasOptional)) throw;
    std::vector<Unit> reduced(units.begin(), units.end());
    for (Unit& unit : reduced)
      for (UnitRoot& root : unit.roots)
        if (root.isOptional && !root.entry.empty()) root.refuse(error.what());
    return translateUnitsOnce(reduced, report, memo);
  }
}

}  // namespace rhizome::translator
