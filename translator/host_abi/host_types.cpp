// Knows how each compiler names captures, and where it says that a closure is written.
#include "translator/host_abi/host_types.hpp"

#include <llvm/Support/Path.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

bool isBase(llvm::DWARFDie field) { return field.getTag() == llvm::dwarf::DW_TAG_inheritance; }

bool isSameField(const format::Field& field, llvm::DWARFDie host) {
  if ((field.role == format::Field::Role::Base) != isBase(host)) return false;
  if (isBase(host) || hostNameOf(host, false) == field.name) return true;
  // g++ numbers the elements of a pack too. clang++ does not, but captures them in the same order as the front end.
  const auto [captured, index] = llvm::StringRef(field.name).split(packElementMark);
  const llvm::StringRef hostIndex = hostNameOf(host, false).split('#').second;
  return (hostNameOf(host, true) == captured || hostNameOf(host, false) == captured) &&
         (hostIndex.empty() || hostIndex == (index.empty() ? "0" : index.trim("[]")));
}

}  // namespace

bool isClass(const format::Type& type) { return type.kind == format::Kind::Record || type.kind == format::Kind::Union; }

std::string nameOfField(const format::Field& field, llvm::ArrayRef<format::Type> types) {
  return field.name.empty() ? types[field.type].name : field.name;
}

llvm::StringRef hostNameOf(llvm::DWARFDie field, bool isCapture) {
  llvm::StringRef name = dwarfIdentifierOf(isBase(field) ? dwarfTypeOf(field) : field);
  if (!isCapture) return name;
  name.consume_front("__");  // g++ writes "__x", and "__x#1" for an element of a pack.
  return name.split('#').first;
}

FieldPairs pairFields(const format::Type& type, llvm::DWARFDie host) {
  FieldPairs pairs{{}, dwarfFieldsOf(host)};
  for (const format::Field& field : type.fields) {
    llvm::DWARFDie& paired = pairs.ofFields.emplace_back();
    if (field.role == format::Field::Role::VirtualBase) continue;
    const auto match = llvm::find_if(pairs.hostOnly, [&](llvm::DWARFDie other) { return isSameField(field, other); });
    if (match == pairs.hostOnly.end()) continue;
    paired = *match;
    pairs.hostOnly.erase(match);
  }
  return pairs;
}

bool isWrittenAt(llvm::DWARFDie host, const ClosureOrigin& closure) {
  const std::uint64_t line = host.getDeclLine();
  if (!isDwarfClass(host.getTag()) || line < closure.first.first || line > closure.last.first) return false;
  const std::string file = host.getDeclFile(llvm::DILineInfoSpecifier::FileLineInfoKind::RawValue);
  return file.empty() || llvm::sys::path::filename(file) == closure.file;
}

bool hasColumnOf(llvm::DWARFDie host, const ClosureOrigin& closure) {
  const std::pair<unsigned, unsigned> place(host.getDeclLine(), dwarfNumberOf(host, llvm::dwarf::DW_AT_decl_column));
  return closure.first <= place && place <= closure.last;
}

std::vector<llvm::DWARFDie> writtenAt(std::vector<llvm::DWARFDie> classes, const ClosureOrigin& closure) {
  std::erase_if(classes, [&](llvm::DWARFDie host) { return !isWrittenAt(host, closure); });
  const auto isInOtherColumn = [&](llvm::DWARFDie host) { return !hasColumnOf(host, closure); };
  if (!llvm::all_of(classes, isInOtherColumn)) std::erase_if(classes, isInOtherColumn);
  return classes;
}

bool repeatsEarlierField(const FieldPairs& pairs, std::size_t index) {
  const llvm::DWARFDie field = pairs.ofFields[index];
  const llvm::DWARFDie previous = index == 0 ? llvm::DWARFDie() : pairs.ofFields[index - 1];
  return field && previous && !hostNameOf(field, false).empty() && !isBase(field) &&
         hostNameOf(field, false) == hostNameOf(previous, false) && dwarfPositionOf(field) == dwarfPositionOf(previous);
}

ClosureFinder::ClosureFinder(const ParsedSource& parsed) : parsed_(parsed), leadsToClosure_(parsed.origins.size()) {
  std::vector<std::vector<format::TypeId>> users(parsed.origins.size());
  std::vector<format::TypeId> pending;
  for (format::TypeId id = 0; id < users.size(); ++id) {
    const format::Type& type = parsed.unit.types[id];
    const auto use = [&](format::TypeId used) {
      if (used != format::none) users[used].push_back(id);
    };
    use(type.element);
    for (const format::Field& field : type.fields) use(field.type);
    for (const format::TemplateArgument& argument : type.arguments) use(argument.type);
    if (parsed.origins[id].closure) pending.push_back(id);
  }
  while (!pending.empty()) {
    const format::TypeId id = pending.back();
    pending.pop_back();
    if (!leadsToClosure_[id]) llvm::append_range(pending, users[id]);
    leadsToClosure_[id] = true;
  }
}

std::optional<ClosureFinder::Found> ClosureFinder::find(format::TypeId id, llvm::DWARFDie host) const {
  Visited visited;
  Found found;
  if (!hasNameOf(id, host) || !follow(id, host, visited, found)) return std::nullopt;
  return found;
}

bool ClosureFinder::hasNameOf(format::TypeId id, llvm::DWARFDie host) const {
  if (id == format::none || !host) return true;
  const std::string& identifier = parsed_.origins[id].identifier;
  return identifier.empty() || dwarfIdentifierOf(host) == identifier;
}

bool ClosureFinder::follow(format::TypeId id, llvm::DWARFDie host, Visited& visited, Found& found) const {
  const bool isStart = visited.empty();
  if (!(isStart || leadsToClosure(id)) || !host || !visited.insert({id, host.getOffset()}).second) return true;
  const std::vector<format::Type>& types = parsed_.unit.types;
  if (!isClass(types[id])) {
    // One entry of DWARF may stand for several dimensions, so only the class at the end is compared.
    while (types[id].element != format::none) id = types[id].element;
    while (host && !isDwarfClass(host.getTag())) host = dwarfTypeOf(host);
    return follow(id, host, visited, found);
  }
  if (host.find(llvm::dwarf::DW_AT_declaration)) return true;
  if (const std::optional<ClosureOrigin>& closure = parsed_.origins[id].closure) {
    if (!isWrittenAt(host, *closure)) return false;
    found.emplace(id, host);
  }
  const std::vector<llvm::DWARFDie> arguments = dwarfArgumentsOf(host);
  if (arguments.size() == types[id].arguments.size())
    for (const auto& [argument, other] : llvm::zip(types[id].arguments, arguments))
      if (!hasNameOf(argument.type, dwarfTypeOf(other)) || !follow(argument.type, dwarfTypeOf(other), visited, found))
        return false;
  const FieldPairs pairs = pairFields(types[id], host);
  const bool mayChooseHelpers = !types[id].libraryName.empty();  // By compiler.
  for (const auto& [index, other] : llvm::enumerate(pairs.ofFields)) {
    if (!other || repeatsEarlierField(pairs, index)) continue;
    const format::TypeId type = types[id].fields[index].type;
    if (!mayChooseHelpers && !hasNameOf(type, dwarfTypeOf(other))) return false;
    if (!follow(type, dwarfTypeOf(other), visited, found)) return false;
  }
  return true;
}

}  // namespace rhizome::translator
