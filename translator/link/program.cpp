// Merges the units' type tables by key, and links their IR into one module.
#include "translator/link/program.hpp"

#include <llvm/Linker/Linker.h>

#include "translator/link/pruning.hpp"
#include "translator/pipeline/lower.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

bool haveOneLayout(const format::Type& first, const format::Type& second) {
  const auto samePlace = [](const format::Field& one, const format::Field& other) {
    return one.offset == other.offset && one.type == other.type;
  };
  return first.size == second.size && std::ranges::equal(first.fields, second.fields, samePlace);
}

/// Turns each unit's own ids into the catalog's.
class TableMerger {
 public:
  explicit TableMerger(format::Catalog& catalog) : catalog_(catalog) {}

  void add(const Unit& unit) {
    typeIds_.clear();
    for (const format::Type& type : unit.types) {
      const auto [entry, isNew] = typesByKey_.try_emplace(type.key, catalog_.types.size());
      if (isNew) catalog_.types.emplace_back();
      typeIds_.push_back(entry->second);
    }
    for (const auto& [type, id] : llvm::zip(unit.types, typeIds_)) merge(renumbered(type, unit), catalog_.types[id]);
    for (const UnitRoot& root : unit.roots) addRoot(root, unit);
    for (const LayoutError& fault : unit.layoutErrors) faults_.try_emplace(fault.key, fault.message);
  }

  /// Throws if the compilers, or two files, disagree on the layout of a type that the catalog still has.
  void refuseLayoutErrors() const {
    for (const format::Type& type : catalog_.types)
      if (const auto fault = faults_.find(type.key); fault != faults_.end()) throw UserError(fault->second);
  }

  const std::vector<KernelRequest>& requests() const { return requests_; }

 private:
  format::Type renumbered(format::Type type, const Unit& unit) {
    const auto renumber = [&](format::TypeId& id) { id = id == format::none ? id : typeIds_[id]; };
    renumber(type.element);
    for (format::Field& field : type.fields) renumber(field.type);
    for (format::TemplateArgument& argument : type.arguments) renumber(argument.type);
    if (type.vtable != format::none) type.vtable = symbolId(unit.symbols[type.vtable]);
    if (type.arrays != format::none) type.arrays = symbolId(unit.symbols[type.arrays]);
    return type;
  }

  /// A type that is incomplete in one unit has no size there, and only some units may see its `rhizome::Arrays`.
  void merge(format::Type type, format::Type& known) {
    if (known.size != 0 && type.size != 0 && !haveOneLayout(known, type))
      faults_.try_emplace(type.key, commandError("'" + type.name + "' is defined differently in two source files; " +
                                                 "give each its own name, or compile both with the same macros")
                                        .what());
    if (known.size == 0)
      known = std::move(type);
    else if (known.arrays == format::none)
      known.arrays = type.arrays;
  }

  void addRoot(const UnitRoot& root, const Unit& unit) {
    if (!root.symbol.empty() && !rootSymbols_.insert(root.symbol).second) return;
    format::Root& added = catalog_.roots.emplace_back();
    added.symbol = symbolId(root.symbol);
    added.type = typeIds_[root.type];
    if (root.entry.empty()) return;
    added.program = requests_.size();
    requests_.push_back({root.kernelName, root.entry, added.type, {unit.unchecked, unit.fastMath}});
  }

  format::SymbolId symbolId(const std::string& symbol) {
    if (symbol.empty()) return format::none;
    const auto [entry, isNew] = symbolsByName_.try_emplace(symbol, catalog_.symbols.size());
    if (isNew) catalog_.symbols.push_back(symbol);
    return entry->second;
  }

  format::Catalog& catalog_;
  std::vector<KernelRequest> requests_;
  llvm::StringMap<format::TypeId> typesByKey_;
  llvm::StringMap<format::SymbolId> symbolsByName_;
  llvm::StringMap<std::string> faults_;  ///< By key.
  llvm::StringSet<> rootSymbols_;
  std::vector<format::TypeId> typeIds_;  ///< Of the unit that is being added.
};

void linkInto(llvm::Module& program, const Unit& unit) {
  std::unique_ptr<llvm::Module> module = fromBitcode(unit.bitcode, program.getContext());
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

}  // namespace

format::Catalog translateProgram(std::span<const Unit> units, LoweringReport& report) {
  format::Catalog catalog;
  TableMerger tables(catalog);
  llvm::LLVMContext context;
  llvm::Module module("program", context);
  for (const Unit& unit : units) {
    tables.add(unit);
    linkInto(module, unit);
  }
  catalog.binaryLiterals = binaryLiteralsOf(module);
  lowerKernels(module, tables.requests(), catalog, report);
  pruneCatalog(catalog);
  tables.refuseLayoutErrors();
  return catalog;
}

}  // namespace rhizome::translator
