// Marks what the roots and variables reach, compacts the tables, and renumbers every reference to them.
#include "translator/link/pruning.hpp"

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

std::vector<bool> reachableTypes(const format::Catalog& catalog) {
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
  for (const format::Root& root : catalog.roots) reach(root.type, false);
  for (const format::Static& variable : catalog.statics) {
    reach(variable.type, true);
    reach(variable.thrownType, true);
  }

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

void pruneTypes(format::Catalog& catalog) {
  const auto renumber = compact(catalog.types, reachableTypes(catalog));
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
    for (std::vector<format::FieldId>* fields : {&program.usedFields, &program.pointers.indexedFields}) {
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
  for (format::Type& type : catalog.types) uses.append({&type.vtable, &type.arrays, &type.lifetime});
  for (format::Root& root : catalog.roots) uses.push_back(&root.symbol);
  for (format::Static& variable : catalog.statics) uses.push_back(&variable.symbol);
  for (format::Function& function : catalog.functions) uses.push_back(&function.symbol);

  std::vector<bool> isNamed(catalog.symbols.size());
  for (const format::SymbolId* id : uses)
    if (*id != format::none) isNamed[*id] = true;
  const auto renumber = compact(catalog.symbols, isNamed);
  for (format::SymbolId* id : uses) renumber(*id);
}

}  // namespace

void pruneCatalog(format::Catalog& catalog) {
  pruneTypes(catalog);
  pruneSymbols(catalog);
}

}  // namespace rhizome::translator
