// The two compilers spell type names differently, so a class is matched by its unqualified name and its contents. Some
// class of that name in the host's object must agree with it, down through every member and pointer.
#include "translator/host_abi/layout_check.hpp"

#include "translator/host_abi/dwarf.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

struct Mismatch {
  format::TypeId type;  ///< The innermost class that is at fault.
  std::string detail;
  std::size_t progress = 0;  ///< How many types agreed first.
};

using MaybeMismatch = std::optional<Mismatch>;

bool isClass(const format::Type& type) { return type.kind == format::Kind::Record || type.kind == format::Kind::Union; }

class LayoutChecker {
 public:
  LayoutChecker(const ParsedSource& parsed, llvm::DWARFContext& dwarf)
      : types_(parsed.unit.types), pointsTo_(parsed.origins), classes_(dwarfClassesIn(dwarf)) {}

  /// If no class of the same name agrees, describes the mismatch of the one that came closest.
  MaybeMismatch check(format::TypeId id) {
    while (types_[id].element != format::none) id = types_[id].element;
    MaybeMismatch closest;
    if (!isClass(types_[id])) return closest;
    for (const llvm::DWARFDie candidate : classes_.lookup(pointsTo_[id].identifier)) {
      assumed_.clear();
      MaybeMismatch mismatch = compareClass(id, candidate);
      if (!mismatch) return {};
      mismatch->progress = assumed_.size();
      if (!closest || mismatch->progress > closest->progress) closest = std::move(mismatch);
    }
    return closest;
  }

 private:
  static Mismatch differ(format::TypeId owner, const llvm::Twine& what, std::uint64_t ours, std::uint64_t theirs) {
    return {owner, llvm::formatv("{0} is {1} for the host compiler, but {2} for Clang", what.str(), theirs, ours)};
  }

  MaybeMismatch compareClass(format::TypeId id, llvm::DWARFDie host) {
    if (host.find(llvm::dwarf::DW_AT_declaration) || !assumed_.insert({id, host.getOffset()}).second) return {};
    if (MaybeMismatch mismatch = compareFields(id, dwarfFieldsOf(host))) return mismatch;
    if (MaybeMismatch mismatch = compareArguments(id, dwarfArgumentsOf(host))) return mismatch;
    const std::uint64_t size = dwarfNumberOf(host, llvm::dwarf::DW_AT_byte_size);
    return size == types_[id].size ? MaybeMismatch() : differ(id, "its size", types_[id].size, size);
  }

  /// Compares template arguments too, since no member has the element type of a node container.
  MaybeMismatch compareArguments(format::TypeId id, llvm::ArrayRef<llvm::DWARFDie> hostArguments) {
    if (hostArguments.size() != types_[id].arguments.size()) return {};  // g++ leaves out those that have no name.
    for (const auto& [argument, host] : llvm::zip(types_[id].arguments, hostArguments))
      if (MaybeMismatch mismatch = compareType(id, "a template argument", argument.type, dwarfTypeOf(host)))
        return mismatch;
    return {};
  }

  MaybeMismatch compareFields(format::TypeId id, std::vector<llvm::DWARFDie> hostFields) {
    // A library may choose its helpers by compiler, as long as what both have is in the same place.
    const bool isStrict = types_[id].libraryName.empty();
    for (const format::Field& field : types_[id].fields) {
      if (field.role == format::Field::Role::VirtualBase) continue;
      const auto match = llvm::find_if(hostFields, [&](llvm::DWARFDie host) { return isSameField(field, host); });
      if (match != hostFields.end()) {
        if (MaybeMismatch mismatch = compareField(id, field, *match)) return mismatch;
        hostFields.erase(match);
      } else if (isStrict) {
        return Mismatch{id, "only Clang sees '" + nameOf(field) + "'"};
      }
    }
    if (!isStrict || hostFields.empty()) return {};
    return Mismatch{id, "only the host compiler sees '" + nameOf(hostFields.front()).str() + "'"};
  }

  MaybeMismatch compareField(format::TypeId owner, const format::Field& field, llvm::DWARFDie host) {
    const std::string name = "'" + nameOf(field) + "'";
    if (MaybeMismatch mismatch = compareType(owner, name, field.type, dwarfTypeOf(host))) return mismatch;
    const std::uint64_t position = dwarfPositionOf(host);
    const std::uint64_t ours = field.offset * CHAR_BIT + field.bitOffset;
    if (position != ours) {
      const unsigned unit = field.bitWidth ? 1 : CHAR_BIT;
      return differ(owner, (field.bitWidth ? "the bit offset of " : "the offset of ") + name, ours / unit,
                    position / unit);
    }
    const std::uint64_t width = dwarfNumberOf(host, llvm::dwarf::DW_AT_bit_size);
    return width == 0 || width == field.bitWidth ? MaybeMismatch()
                                                 : differ(owner, "the width of " + name, field.bitWidth, width);
  }

  MaybeMismatch compareType(format::TypeId owner, const std::string& name, format::TypeId id, llvm::DWARFDie host) {
    if (id == format::none || !host || types_[id].size == 0) return {};
    const format::Type& type = types_[id];
    if (isClass(type))
      return isDwarfClass(host.getTag()) ? compareClass(id, host)
                                         : Mismatch{owner, name + " is a class only for Clang"};
    if (type.kind == format::Kind::Pointer || type.kind == format::Kind::Reference)
      return compareType(owner, "what " + name + " points to", type.element, dwarfTypeOf(host));
    if (type.kind == format::Kind::Array && host.getTag() == llvm::dwarf::DW_TAG_array_type)
      return compareType(owner, "an element of " + name, innermostOf(id, host), dwarfTypeOf(host));

    const std::uint64_t size = dwarfNumberOf(host, llvm::dwarf::DW_AT_byte_size);
    if (size != 0 && size != type.size) return differ(owner, "the size of " + name, type.size, size);
    const bool isFloat = dwarfNumberOf(host, llvm::dwarf::DW_AT_encoding) == llvm::dwarf::DW_ATE_float;
    if (type.kind == format::Kind::Unsupported || isFloat == (type.kind == format::Kind::Float)) return {};
    return Mismatch{owner, name + " is a floating-point number for only one of them"};
  }

  /// One entry of DWARF may stand for several dimensions.
  format::TypeId innermostOf(format::TypeId id, llvm::DWARFDie array) const {
    for ([[maybe_unused]] const llvm::DWARFDie dimension : array.children())
      if (types_[id].kind == format::Kind::Array) id = types_[id].element;
    return id;
  }

  bool isSameField(const format::Field& field, llvm::DWARFDie host) const {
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
  const std::vector<TypeOrigin>& pointsTo_;
  DwarfClasses classes_;
  llvm::DenseSet<std::pair<format::TypeId, std::uint64_t>> assumed_;  ///< Classes that agree, or are being compared.
};

}  // namespace

std::vector<LayoutError> checkLayouts(const ParsedSource& parsed, const HostObject& object) {
  const std::unique_ptr<llvm::DWARFContext> dwarf = llvm::DWARFContext::create(object.file());
  LayoutChecker checker(parsed, *dwarf);
  const auto messageOf = [&](const Mismatch& mismatch) -> std::string {
    return llvm::formatv("{0}: error: the host compiler and Clang lay out '{1}' differently: {2}",
                         parsed.origins[mismatch.type].position, parsed.unit.types[mismatch.type].name,
                         mismatch.detail);
  };
  for (const UnitRoot& root : parsed.unit.roots)
    if (const MaybeMismatch mismatch = checker.check(root.type)) throw UserError(messageOf(*mismatch));

  // The debug information is sure to have a class only if this object defines its vtable, or a variable of it.
  const llvm::StringSet<> defined = object.definedSymbols();
  llvm::StringSet<> variableTypes;
  for (const llvm::GlobalVariable& variable : parsed.module->globals())
    if (defined.contains(variable.getName())) variableTypes.insert(metadataString(variable, typeKeyMetadata));
  std::vector<LayoutError> faults;
  for (const auto& [id, type] : llvm::enumerate(parsed.unit.types)) {
    const bool hasVtableHere = type.vtable != format::none && defined.contains(parsed.unit.symbols[type.vtable]);
    if (!hasVtableHere && !variableTypes.contains(type.key)) continue;
    if (const MaybeMismatch mismatch = checker.check(id))
      faults.push_back({parsed.unit.types[mismatch->type].key, messageOf(*mismatch)});
  }
  return faults;
}

}  // namespace rhizome::translator
