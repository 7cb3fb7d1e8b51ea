// The two compilers spell type names differently, so a class is matched by its bare name and by what it holds: some
// class of that name in the host's object must agree with it, down through every member and pointer.
#include "translator/driver/host_layouts.hpp"

#include "translator/driver/dwarf.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

struct Disagreement {
  format::TypeId type;  ///< The innermost class that is at fault.
  std::string detail;
  std::size_t progress = 0;  ///< How many types agreed first.
};

using Verdict = std::optional<Disagreement>;

bool isClass(const format::Type& type) { return type.kind == format::Kind::Record || type.kind == format::Kind::Union; }

class LayoutChecker {
 public:
  LayoutChecker(const ParsedSource& parsed, llvm::DWARFContext& dwarf)
      : types_(parsed.unit.types), origins_(parsed.origins), classes_(dwarfClassesIn(dwarf)) {}

  /// If no namesake agrees, says what is wrong with the one that came closest.
  Verdict check(format::TypeId id) {
    while (types_[id].element != format::none) id = types_[id].element;
    Verdict closest;
    if (!isClass(types_[id])) return closest;
    for (const llvm::DWARFDie candidate : classes_.lookup(origins_[id].identifier)) {
      assumed_.clear();
      Verdict verdict = compareClass(id, candidate);
      if (!verdict) return {};
      verdict->progress = assumed_.size();
      if (!closest || verdict->progress > closest->progress) closest = std::move(verdict);
    }
    return closest;
  }

 private:
  static Disagreement differ(format::TypeId owner, const llvm::Twine& what, std::uint64_t ours, std::uint64_t theirs) {
    return {owner, llvm::formatv("{0} is {1} for the host compiler, but {2} for Clang", what.str(), theirs, ours)};
  }

  Verdict compareClass(format::TypeId id, llvm::DWARFDie host) {
    if (host.find(llvm::dwarf::DW_AT_declaration) || !assumed_.insert({id, host.getOffset()}).second) return {};
    if (Verdict verdict = compareFields(id, dwarfFieldsOf(host))) return verdict;
    if (Verdict verdict = compareArguments(id, dwarfArgumentsOf(host))) return verdict;
    const std::uint64_t size = dwarfNumberOf(host, llvm::dwarf::DW_AT_byte_size);
    return size == types_[id].size ? Verdict() : differ(id, "its size", types_[id].size, size);
  }

  /// No member leads to the elements of a node container.
  Verdict compareArguments(format::TypeId id, llvm::ArrayRef<llvm::DWARFDie> hostArguments) {
    if (hostArguments.size() != types_[id].arguments.size()) return {};  // g++ leaves out those that have no name.
    for (const auto& [argument, host] : llvm::zip(types_[id].arguments, hostArguments))
      if (Verdict verdict = compareType(id, "a template argument", argument.type, dwarfTypeOf(host))) return verdict;
    return {};
  }

  Verdict compareFields(format::TypeId id, std::vector<llvm::DWARFDie> hostFields) {
    // A library may choose its helpers by compiler, as long as what both have is in the same place.
    const bool isStrict = types_[id].libraryName.empty();
    for (const format::Field& field : types_[id].fields) {
      if (field.role == format::Field::Role::VirtualBase) continue;
      const auto match = llvm::find_if(hostFields, [&](llvm::DWARFDie host) { return isNamesake(field, host); });
      if (match != hostFields.end()) {
        if (Verdict verdict = compareField(id, field, *match)) return verdict;
        hostFields.erase(match);
      } else if (isStrict) {
        return Disagreement{id, "only Clang sees '" + nameOf(field) + "'"};
      }
    }
    if (!isStrict || hostFields.empty()) return {};
    return Disagreement{id, "only the host compiler sees '" + nameOf(hostFields.front()).str() + "'"};
  }

  Verdict compareField(format::TypeId owner, const format::Field& field, llvm::DWARFDie host) {
    const std::string name = "'" + nameOf(field) + "'";
    if (Verdict verdict = compareType(owner, name, field.type, dwarfTypeOf(host))) return verdict;
    const std::uint64_t position = dwarfPositionOf(host);
    const std::uint64_t ours = field.offset * CHAR_BIT + field.bitOffset;
    if (position != ours) {
      const unsigned unit = field.bitWidth ? 1 : CHAR_BIT;
      return differ(owner, (field.bitWidth ? "the bit offset of " : "the offset of ") + name, ours / unit,
                    position / unit);
    }
    const std::uint64_t width = dwarfNumberOf(host, llvm::dwarf::DW_AT_bit_size);
    return width == 0 || width == field.bitWidth ? Verdict()
                                                 : differ(owner, "the width of " + name, field.bitWidth, width);
  }

  Verdict compareType(format::TypeId owner, const std::string& name, format::TypeId id, llvm::DWARFDie host) {
    if (id == format::none || !host || types_[id].size == 0) return {};
    const format::Type& type = types_[id];
    if (isClass(type))
      return isDwarfClass(host.getTag()) ? compareClass(id, host)
                                         : Disagreement{owner, name + " is a class only for Clang"};
    if (type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference)
      return compareType(owner, "what " + name + " points to", type.element, dwarfTypeOf(host));
    if (type.kind == format::Kind::Array && host.getTag() == llvm::dwarf::DW_TAG_array_type)
      return compareType(owner, "an element of " + name, innermostOf(id, host), dwarfTypeOf(host));

    const std::uint64_t size = dwarfNumberOf(host, llvm::dwarf::DW_AT_byte_size);
    if (size != 0 && size != type.size) return differ(owner, "the size of " + name, type.size, size);
    const bool isFloat = dwarfNumberOf(host, llvm::dwarf::DW_AT_encoding) == llvm::dwarf::DW_ATE_float;
    if (type.kind == format::Kind::Unsupported || isFloat == (type.kind == format::Kind::Float)) return {};
    return Disagreement{owner, name + " is a floating-point number for only one of them"};
  }

  /// One entry of DWARF may stand for several dimensions.
  format::TypeId innermostOf(format::TypeId id, llvm::DWARFDie array) const {
    for ([[maybe_unused]] const llvm::DWARFDie dimension : array.children())
      if (types_[id].kind == format::Kind::Array) id = types_[id].element;
    return id;
  }

  bool isNamesake(const format::Field& field, llvm::DWARFDie host) const {
    const bool isBase = field.role == format::Field::Role::Base;
    if (isBase != (host.getTag() == llvm::dwarf::DW_TAG_inheritance)) return false;
    // g++ puts "__" before the name of a lambda's capture.
    return isBase || nameOf(host) == field.name || nameOf(host) == "__" + field.name;
  }

  std::string nameOf(const format::Field& field) const {
    return field.name.empty() ? types_[field.type].name : field.name;
  }

  static llvm::StringRef nameOf(llvm::DWARFDie field) {
    return dwarfIdentifierOf(field.getTag() == llvm::dwarf::DW_TAG_inheritance ? dwarfTypeOf(field) : field);
  }

  const std::vector<format::Type>& types_;
  const std::vector<TypeOrigin>& origins_;
  DwarfClasses classes_;
  llvm::DenseSet<std::pair<format::TypeId, std::uint64_t>> assumed_;  ///< Classes that agree, or are being compared.
};

}  // namespace

std::vector<TypeFault> checkLayouts(const ParsedSource& parsed, const HostObject& object) {
  const std::unique_ptr<llvm::DWARFContext> dwarf = llvm::DWARFContext::create(object.file());
  LayoutChecker checker(parsed, *dwarf);
  const auto messageOf = [&](const Disagreement& verdict) -> std::string {
    return llvm::formatv("{0}: error: the host compiler and Clang lay out '{1}' differently: {2}",
                         parsed.origins[verdict.type].position, parsed.unit.types[verdict.type].name, verdict.detail);
  };
  for (const UnitRoot& root : parsed.unit.roots)
    if (const Verdict verdict = checker.check(root.type)) throw UserError(messageOf(*verdict));

  // The debug information is sure to have a class only if this object defines its vtable, or a variable of it.
  const llvm::StringSet<> defined = object.definedSymbols();
  llvm::StringSet<> variableTypes;
  for (const llvm::GlobalVariable& variable : parsed.module->globals())
    if (defined.contains(variable.getName())) variableTypes.insert(noteOf(variable, typeKeyMetadata));
  std::vector<TypeFault> faults;
  for (const auto& [id, type] : llvm::enumerate(parsed.unit.types)) {
    const bool hasVtableHere = type.vtable != format::none && defined.contains(parsed.unit.symbols[type.vtable]);
    if (!hasVtableHere && !variableTypes.contains(type.key)) continue;
    if (const Verdict verdict = checker.check(id))
      faults.push_back({parsed.unit.types[verdict->type].key, messageOf(*verdict)});
  }
  return faults;
}

}  // namespace rhizome::translator
