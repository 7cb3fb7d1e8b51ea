// Merges the units' type tables by key, and links their IR into one module.
#include "translator/link/program.hpp"

#include <llvm/Linker/Linker.h>

#include "translator/link/layout_errors.hpp"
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

  /// The error if the compilers, or two files, disagree on the layout of a type that `pruned` still has; or none.
  std::string layoutErrorIn(const format::Catalog& pruned) const {
    for (const format::Type& type : pruned.types)
      if (const auto fault = faults_.find(type.key); fault != faults_.end()) return fault->second;
    return "";
  }

  const std::vector<KernelRequest>& requests() const { return requests_; }
  /// For each of the catalog's roots, whether it is optional in every unit.
  const std::vector<bool>& optionalRoots() const { return optionalRoots_; }

 private:
  format::Type renumbered(format::Type type, const Unit& unit) {
    const auto renumber = [&](format::TypeId& id) { id = id == format::none ? id : typeIds_[id]; };
    renumber(type.element);
    for (format::Field& field : type.fields) renumber(field.type);
    for (format::TemplateArgument& argument : type.arguments) renumber(argument.type);
    if (type.vtable != format::none) type.vtable = symbolId(unit.symbols[type.vtable]);
    if (type.arrays != format::none) type.arrays = symbolId(unit.symbols[type.arrays]);
    if (type.lifetime != format::none) type.lifetime = symbolId(unit.symbols[type.lifetime]);
    return type;
  }

  /// A type that is incomplete in one unit has no size there, and only some units may see its `rhizome::Arrays`.
  void merge(format::Type type, format::Type& known) {
    if (known.size != 0 && type.size != 0 && !haveOneLayout(known, type))
      faults_.try_emplace(type.key, commandError("'" + type.name + "' is defined differently in two source files; " +
                                                 "give each its own name, or compile both with the same macros")
                                        .what());
    if (known.lifetime == format::none) known.lifetime = type.lifetime;
    if (known.size == 0)
      known = std::move(type);
    else if (known.arrays == format::none)
      known.arrays = type.arrays;
  }

  void addRoot(const UnitRoot& root, const Unit& unit) {
    if (root.entry.empty() && !root.refusal.empty()) return;
    const auto [known, isNew] = rootsBySymbol_.try_emplace(root.symbol, catalog_.roots.size());
    if (!root.symbol.empty() && !isNew) return mergeRoot(root, known->second);
    optionalRoots_.push_back(root.isOptional);
    format::Root& added = catalog_.roots.emplace_back();
    added.symbol = symbolId(root.symbol);
    added.type = typeIds_[root.type];
    if (root.entry.empty()) return;
    added.program = requests_.size();
    requests_.push_back(
        {root.kernelName, root.entry, added.type, {unit.unchecked, unit.fastMath}, root.isOptional, root.refusal});
  }

  void mergeRoot(const UnitRoot& root, std::size_t index) {
    const bool isOptional = optionalRoots_[index] = optionalRoots_[index] && root.isOptional;
    if (root.entry.empty()) return;
    KernelRequest& request = requests_[catalog_.roots[index].program];
    request.isOptional = isOptional;
    if (request.refusal.empty()) request.refusal = root.refusal;
    if (!isOptional && !request.refusal.empty()) throw UserError(request.refusal);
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
  llvm::StringMap<std::size_t> rootsBySymbol_;
  std::vector<bool> optionalRoots_;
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

format::Catalog translateUnitsOnce(std::span<const Unit> units, LoweringReport& report) {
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

format::Catalog translateProgram(std::span<const Unit> units, LoweringReport& report) {
  try {
    return translateUnitsOnce(units, report);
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
    return translateUnitsOnce(reduced, report);
  }
}

}  // namespace rhizome::translator
