// Marks what the roots and variables reach, compacts the tables, and renumbers every reference to them.
#include "translator/link/pruning.hpp"

#include "translator/analysis/held_targets.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::vector<bool> reachableTypes(const format::Catalog& catalog, llvm::ArrayRef<format::TypeId> exactTypes,
                                 llvm::ArrayRef<format::TypeId> baseTypes) {
  std::vector<std::vector<format::TypeId>> derivedFrom(catalog.types.size());
  for (const auto& [id, type] : llvm::enumerate(catalog.types))
    for (const format::Field& field : type.fields)
      if (field.role != format::Field::Role::Member && catalog.types[field.type].hasVtablePointer)
        derivedFrom[field.type].push_back(id);

  // A base or a member is exactly of its type. Anything else may be of a derived one.
  llvm::SetVector<std::pair<format::TypeId, unsigned>> reached;
  const auto reach = [&](format::TypeId id, bool isExact) {
    if (id != format::none) reached.insert({id, isExact});
  };
  for (const format::TypeId id : exactTypes) reach(id, true);
  for (const format::TypeId id : baseTypes) reach(id, false);

  std::vector<bool> isReached(catalog.types.size());
  for (std::size_t next = 0; next < reached.size();) {
    const auto [id, isExact] = reached[next++];
    const format::Type& type = catalog.types[id];
    isReached[id] = true;
    reach(type.element, type.kind == format::Kind::Array);
    for (const format::Field& field : type.fields) reach(field.type, true);
    for (const format::TemplateArgument& argument : type.arguments) reach(argument.type, false);
    if (!isExact)
      for (const format::TypeId derived : derivedFrom[id]) reach(derived, false);
  }
  return isReached;
}

/// Drops the entries of `table` that are not kept. Returns a function that updates an id, to `none` if it is gone.
template <class Entry>
auto compact(std::vector<Entry>& table, const std::vector<bool>& isKept) {
  std::vector<Entry> kept;
  std::vector<std::uint32_t> newIds(table.size(), format::none);
  for (std::size_t id = 0; id < table.size(); ++id) {
    if (!isKept[id]) continue;
    newIds[id] = kept.size();
    kept.push_back(std::move(table[id]));
  }
  table = std::move(kept);
  return [newIds = std::move(newIds)](std::uint32_t& id) { id = id == format::none ? id : newIds[id]; };
}

/// By id: the targets that a root or a thrown object may hold.
std::vector<bool> heldTargets(const format::Catalog& catalog) {
  std::vector<bool> isHeld(catalog.targets.size());
  const auto search = [&](llvm::ArrayRef<format::TypeId> types, std::set<format::FieldId>* used) {
    for (const format::TargetId id : findHeldTargets(catalog, types, used))
      isHeld[id] = catalog.targets[id].manager != format::none;
  };
  std::vector<format::TypeId> wholes;
  wholes.reserve(catalog.statics.size());
  for (const format::Static& variable : catalog.statics) wholes.push_back(variable.thrownType);
  for (const format::Root& root : catalog.roots) {
    if (root.program == format::none) {
      wholes.push_back(root.type);
      continue;
    }
    const format::Program& program = catalog.programs[root.program];
    std::vector<format::TypeId> types{root.type};
    for (const std::uint32_t index : program.statics) types.push_back(catalog.statics[index].type);
    std::set<format::FieldId> used(program.usedFields.begin(), program.usedFields.end());
    search(types, &used);
  }
  search(wholes, nullptr);
  return isHeld;
}

void pruneTargets(format::Catalog& catalog) {
  if (catalog.targets.empty()) return;
  const auto renumber = compact(catalog.targets, heldTargets(catalog));
  const auto renumberAll = [&](std::vector<format::TargetId>& targets) {
    llvm::for_each(targets, std::cref(renumber));
    std::erase(targets, format::none);
  };
  for (format::Program& program : catalog.programs) {
    renumberAll(program.madeTargets);
    for (format::TargetUse& use : program.targetUses) {
      renumber(use.target);
      renumberAll(use.madeTargets);
    }
    std::erase_if(program.targetUses, [](const format::TargetUse& use) { return use.target == format::none; });
  }
}

std::vector<bool> keptTypes(const format::Catalog& catalog) {
  std::vector<format::TypeId> exact;
  std::vector<format::TypeId> bases;
  for (const format::Static& variable : catalog.statics)
    llvm::append_range(exact, std::array{variable.type, variable.thrownType});
  for (const format::Target& target : catalog.targets)
    llvm::append_range(exact, std::array{target.holder, target.type});
  llvm::transform(catalog.roots, std::back_inserter(bases), std::mem_fn(&format::Root::type));
  return reachableTypes(catalog, exact, bases);
}

void pruneTypes(format::Catalog& catalog) {
  const auto renumber = compact(catalog.types, keptTypes(catalog));
  for (format::Target& target : catalog.targets) {
    renumber(target.holder);
    renumber(target.type);
  }
  for (format::Type& type : catalog.types) {
    renumber(type.element);
    for (format::Field& field : type.fields) renumber(field.type);
    for (format::TemplateArgument& argument : type.arguments) renumber(argument.type);
  }
  for (format::Root& root : catalog.roots) renumber(root.type);
  for (format::Static& variable : catalog.statics) {
    renumber(variable.type);
    renumber(variable.thrownType);
  }
  const auto renumberAll = [&](std::vector<format::TypeId>& types) {
    for (format::TypeId& type : types) renumber(type);
    std::erase(types, format::none);
  };
  renumberAll(catalog.addressKeyedTypes);
  for (format::Program& program : catalog.programs) {
    std::vector<std::vector<format::FieldId>*> lists{&program.usedFields, &program.pointers.indexedFields};
    for (format::TargetUse& use : program.targetUses) lists.push_back(&use.usedFields);
    for (std::vector<format::FieldId>* fields : lists) {
      for (format::FieldId& field : *fields) renumber(field.type);
      std::erase_if(*fields, [](format::FieldId field) { return field.type == format::none; });
    }
    renumberAll(program.addressKeyedTypes);
    renumberAll(program.pointers.indexedTypes);
    renumberAll(program.pointers.exposedTypes);
    renumberAll(program.pointers.downcastTypes);
  }
}

void pruneSymbols(format::Catalog& catalog) {
  llvm::SmallVector<format::SymbolId*> uses;
  for (format::Type& type : catalog.types) type.forEachSymbol([&](format::SymbolId& id) { uses.push_back(&id); });
  for (format::Root& root : catalog.roots) uses.push_back(&root.symbol);
  for (format::Static& variable : catalog.statics) uses.push_back(&variable.symbol);
  for (format::Function& function : catalog.functions) uses.push_back(&function.symbol);
  for (format::Target& target : catalog.targets) uses.append({&target.manager, &target.invoker});

  std::vector<bool> isNamed(catalog.symbols.size());
  for (const format::SymbolId* id : uses)
    if (*id != format::none) isNamed[*id] = true;
  const auto renumber = compact(catalog.symbols, isNamed);
  for (format::SymbolId* id : uses) renumber(*id);
}

}  // namespace

void pruneCatalog(format::Catalog& catalog) {
  pruneTargets(catalog);
  pruneTypes(catalog);
  pruneSymbols(catalog);
}

std::vector<bool> typesKeptFor(const format::Catalog& catalog, format::TypeId type) {
  return reachableTypes(catalog, {}, type);
}

}  // namespace rhizome::translator
