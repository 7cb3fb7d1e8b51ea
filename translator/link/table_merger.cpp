// Optional types come last and never fail the link, so a program builds whatever its targets and hidden classes are.
#include "translator/link/table_merger.hpp"

#include <numeric>

#include "translator/link/pruning.hpp"
#include "translator/support/command_error.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/libstdcxx.hpp"

namespace rhizome::translator {
namespace {

bool haveOneLayout(const format::Type& first, const format::Type& second) {
  const auto samePlace = [](const format::Field& one, const format::Field& other) {
    return one.offset == other.offset && one.type == other.type;
  };
  return first.size == second.size && std::ranges::equal(first.fields, second.fields, samePlace);
}

/// A unit describes only the functions, variables and initializers that it sees or has instantiated.
void addWhatOnlyItHas(const format::Type& other, format::Type& known) {
  using format::Type;
  for (const auto symbol : {&Type::arrays, &Type::lifetime, &Type::destructor, &Type::keys})
    if (known.*symbol == format::none) known.*symbol = other.*symbol;
  llvm::StringSet<> names;
  for (const format::NamedValue& value : known.namedValues) names.insert(value.name);
  for (const format::NamedValue& value : other.namedValues)
    if (!names.contains(value.name)) known.namedValues.push_back(value);
  for (auto [ours, theirs] : llvm::zip(known.fields, other.fields))
    if (ours.initializer.kind == format::Initializer::Kind::Unknown) ours.initializer = theirs.initializer;
}

/// Calls `visit` with each id in `type`.
template <class Type, class Visit>
void forEachTypeId(Type& type, Visit visit) {
  if (type.element != format::none) visit(type.element);
  for (auto& field : type.fields) visit(field.type);
  for (auto& argument : type.arguments)
    if (argument.type != format::none) visit(argument.type);
}

/// `seeds` come first.
std::vector<format::TypeId> mentionedTypes(llvm::ArrayRef<format::Type> types, llvm::ArrayRef<format::TypeId> seeds) {
  llvm::SetVector<format::TypeId, std::vector<format::TypeId>> reached(seeds.begin(), seeds.end());
  for (std::size_t next = 0; next < reached.size(); ++next)
    forEachTypeId(types[reached[next]], [&](format::TypeId id) { reached.insert(id); });
  return reached.takeVector();
}

}  // namespace

TableMerger::TableMerger(std::span<const Unit> units, format::Catalog& catalog) : catalog_(catalog) {
  for (const Unit& unit : units) addRequired(unit);
  llvm::StringSet<> defined;
  std::map<format::TypeId, format::Type> incomplete;
  for (const auto& [id, type] : llvm::enumerate(catalog.types)) {
    if (type.size == 0)
      incomplete.emplace(id, type);
    else
      defined.insert(type.key);
  }

  for (const Unit& unit : units) addTargets(unit);
  addCompletions(units, defined);
  refuseDoubtfulTargets();
  for (auto& [id, declaration] : incomplete)
    if (catalog.types[id].size != 0 && !doubtAbout(id).empty()) catalog.types[id] = std::move(declaration);
}

void TableMerger::addRequired(const Unit& unit) {
  std::vector<format::TypeId> required(std::min<std::size_t>(unit.firstOptionalType, unit.types.size()));
  std::iota(required.begin(), required.end(), 0);
  for (const std::string& key : addTypes(unit, required))
    faults_.try_emplace(key, commandError("'" + catalog_.types[typesByKey_[key]].name +
                                          "' is defined differently in two source files; " +
                                          "give each its own name, or compile both with the same macros")
                                 .what());
  for (const UnitRoot& root : unit.roots) addRoot(root, unit);
  for (const LayoutError& fault : unit.layoutErrors) faults_.try_emplace(fault.key, fault.message);
}

void TableMerger::addTargets(const Unit& unit) {
  std::vector<format::TypeId> types;
  for (const UnitTarget& target : unit.targets) llvm::append_range(types, std::array{target.holder, target.type});
  for (const std::string& key : addTypes(unit, types)) conflicts_.insert(key);

  for (const UnitTarget& target : unit.targets) {
    const auto [entry, isNew] = targetsByKey_.try_emplace(target.key, catalog_.targets.size());
    if (isNew) {
      catalog_.targets.push_back(
          {typeId(unit, target.holder), typeId(unit, target.type), target.isInline, format::none, {}});
    }
    // The host compiler may have left the functions out of some files.
    format::Target& merged = catalog_.targets[entry->second];
    if (merged.manager == format::none) merged.manager = symbolId(target.manager);
    if (merged.isInline != target.isInline)
      merged.refusal = "two source files disagree on whether it needs a heap block";
    if (merged.invoker == format::none) merged.invoker = symbolId(target.invoker);
    if (merged.refusal.empty()) merged.refusal = target.refusal;
  }
}

/// One completion may mention a class that needs another.
void TableMerger::addCompletions(std::span<const Unit> units, const llvm::StringSet<>& defined) {
  std::set<const format::Type*> added;
  for (bool hasGrown = true; std::exchange(hasGrown, false);) {
    for (const Unit& unit : units) {
      for (const format::TypeId id : unit.completions) {
        const format::Type& type = unit.types[id];
        if (!declared_.contains(type.key) || defined.contains(type.key) || !added.insert(&type).second) continue;
        for (const std::string& key : addTypes(unit, id)) conflicts_.insert(key);
        hasGrown = true;
      }
    }
  }
}

void TableMerger::refuseDoubtfulTargets() {
  for (format::Target& target : catalog_.targets) {
    if (target.refusal.empty() && target.manager != format::none) target.refusal = doubtAbout(target.type);
    if (!target.refusal.empty())
      target.refusal = "its target is a '" + catalog_.types[target.type].name + "', and " + target.refusal;
    if (!target.refusal.empty() || target.manager == format::none) target.type = format::none;
  }
}

std::vector<std::string> TableMerger::addTypes(const Unit& unit, llvm::ArrayRef<format::TypeId> seeds) {
  const std::vector<format::TypeId> ids = mentionedTypes(unit.types, seeds);
  llvm::DenseMap<format::TypeId, format::TypeId> newIds;
  for (const format::TypeId id : ids) newIds[id] = typeId(unit, id);

  std::vector<std::string> differing;
  for (const format::TypeId id : ids) {
    format::Type type = unit.types[id];
    forEachTypeId(type, [&](format::TypeId& inner) { inner = newIds[inner]; });
    type.forEachSymbol([&](format::SymbolId& symbol) {
      if (symbol != format::none) symbol = symbolId(unit.symbols[symbol]);
    });

    // A type that is incomplete in one unit has no size there.
    format::Type& known = catalog_.types[newIds[id]];
    if (type.size == 0) declared_.insert(type.key);
    if (known.size != 0 && type.size != 0 && !haveOneLayout(known, type)) differing.push_back(type.key);
    if (known.size == 0) std::swap(known, type);
    addWhatOnlyItHas(type, known);
  }
  return differing;
}

void TableMerger::addRoot(const UnitRoot& root, const Unit& unit) {
  if (root.entry.empty() && !root.refusal.empty()) return;
  const auto [known, isNew] = rootsBySymbol_.try_emplace(root.symbol, catalog_.roots.size());
  if (!root.symbol.empty() && !isNew) return mergeRoot(root, known->second);
  optionalRoots_.push_back(root.isOptional);
  format::Root& added = catalog_.roots.emplace_back();
  added.symbol = symbolId(root.symbol);
  added.type = typeId(unit, root.type);
  if (root.entry.empty()) return;
  added.program = requests_.size();
  requests_.push_back(
      {root.kernelName, root.entry, added.type, {unit.unchecked, unit.fastMath}, root.isOptional, root.refusal});
}

void TableMerger::mergeRoot(const UnitRoot& root, std::size_t index) {
  const bool isOptional = optionalRoots_[index] = optionalRoots_[index] && root.isOptional;
  if (root.entry.empty()) return;
  KernelRequest& request = requests_[catalog_.roots[index].program];
  request.isOptional = isOptional;
  if (request.refusal.empty()) request.refusal = root.refusal;
  if (!isOptional && !request.refusal.empty()) throw UserError(request.refusal);
}

std::string TableMerger::doubtAbout(format::TypeId type) const {
  const auto doubt = [&](format::TypeId id) {
    return "two source files, or the two compilers, lay out '" + catalog_.types[id].name + "' differently";
  };
  if (!conflicts_.empty())
    for (const format::TypeId id : mentionedTypes(catalog_.types, type))
      if (conflicts_.contains(catalog_.types[id].key)) return doubt(id);
  if (faults_.empty()) return "";
  const std::vector<bool> isKept = typesKeptFor(catalog_, type);
  for (format::TypeId id = 0; id < isKept.size(); ++id)
    if (isKept[id] && faults_.contains(catalog_.types[id].key)) return doubt(id);
  return "";
}

format::TypeId TableMerger::typeId(const Unit& unit, format::TypeId own) {
  const auto [entry, isNew] = typesByKey_.try_emplace(unit.types[own].key, catalog_.types.size());
  if (isNew) catalog_.types.emplace_back();
  return entry->second;
}

format::SymbolId TableMerger::symbolId(const std::string& symbol) {
  if (symbol.empty()) return format::none;
  const auto [entry, isNew] = symbolsByName_.try_emplace(symbol, catalog_.symbols.size());
  if (isNew) catalog_.symbols.push_back(symbol);
  return entry->second;
}

void TableMerger::annotateTargets(llvm::Module& module) const {
  llvm::MapVector<llvm::Function*, std::vector<std::string>> made;
  for (llvm::Function& helper : module) {
    const auto found = targetsByKey_.find(metadataString(helper, targetMetadata));
    if (found == targetsByKey_.end()) continue;
    const format::Target& target = catalog_.targets[found->second];
    const std::string number = std::to_string(found->second);
    setMetadataString(helper, targetMetadata, number);

    // Without symbols, a refused target that a kernel has made cannot come to the host either.
    const bool isManager = libstdcxx::isManager(helper.getName());
    const format::SymbolId symbol = isManager ? target.manager : target.invoker;
    if (target.type == format::none || symbol == format::none)
      helper.setMetadata(hostSymbolMetadata, nullptr);
    else
      setMetadataString(helper, hostSymbolMetadata, catalog_.symbols[symbol]);
    for (llvm::User* user : helper.users())
      if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user); instruction && isManager)
        made[instruction->getFunction()].push_back(number);
  }
  for (const auto& [maker, targets] : made) setMetadataStrings(*maker, madeTargetsMetadata, targets);
}

std::string TableMerger::layoutErrorIn(const format::Catalog& pruned) const {
  for (const format::Type& type : pruned.types)
    if (const auto fault = faults_.find(type.key); fault != faults_.end()) return fault->second;
  return "";
}

}  // namespace rhizome::translator
