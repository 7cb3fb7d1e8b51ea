// The two compilers spell type names differently, so a class is matched by its unqualified name and its contents. Some
// class of that name in the host's object must agree with it, down through every member and pointer.
#include "translator/host_abi/layout_check.hpp"

#include "translator/host_abi/host_types.hpp"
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

class LayoutChecker {
 public:
  LayoutChecker(const ParsedSource& parsed, llvm::DWARFContext& dwarf)
      : types_(parsed.unit.types), origins_(parsed.origins), classes_(dwarfClassesIn(dwarf)) {}

  /// If no class of the same name agrees, describes the mismatch of the one that came closest.
  MaybeMismatch check(format::TypeId id) {
    while (types_[id].element != format::none) id = types_[id].element;
    MaybeMismatch closest;
    if (!isClass(types_[id])) return closest;
    std::vector<llvm::DWARFDie> candidates = classes_.lookup(origins_[id].identifier);
    if (const std::optional<ClosureOrigin>& closure = origins_[id].closure)
      candidates = writtenAt(std::move(candidates), *closure);
    for (const llvm::DWARFDie candidate : candidates) {
      assumed_.clear();
      MaybeMismatch mismatch = compareClass(id, candidate);
      if (!mismatch) return {};
      mismatch->progress = assumed_.size();
      if (!closest || mismatch->progress > closest->progress) closest = std::move(mismatch);
    }
    return closest;
  }

  /// For a type that is known to be the host's `host`.
  MaybeMismatch check(format::TypeId id, llvm::DWARFDie host) {
    assumed_.clear();
    return compareType(id, "it", id, host);
  }

  bool hasClassNamedAs(format::TypeId id) const { return classes_.contains(origins_[id].identifier); }

 private:
  static Mismatch differ(format::TypeId owner, const llvm::Twine& what, std::uint64_t ours, std::uint64_t theirs) {
    return {owner, llvm::formatv("{0} is {1} for the host compiler, but {2} for Clang", what.str(), theirs, ours)};
  }

  MaybeMismatch compareClass(format::TypeId id, llvm::DWARFDie host) {
    if (host.find(llvm::dwarf::DW_AT_declaration) || !assumed_.insert({id, host.getOffset()}).second) return {};
    if (origins_[id].closure && !isWrittenAt(host, *origins_[id].closure))
      return Mismatch{id, "the host compiler has another type in its place"};
    if (MaybeMismatch mismatch = compareFields(id, pairFields(types_[id], host))) return mismatch;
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

  MaybeMismatch compareFields(format::TypeId id, const FieldPairs& pairs) {
    // A library may choose its helpers by compiler, as long as what both have is in the same place.
    const bool isClosure = origins_[id].closure.has_value();
    const bool isStrict = types_[id].libraryName.empty() || isClosure;
    for (const auto& [index, field] : llvm::enumerate(types_[id].fields)) {
      if (field.role == format::Field::Role::VirtualBase || repeatsEarlierField(pairs, index)) continue;
      if (const llvm::DWARFDie host = pairs.ofFields[index]) {
        if (MaybeMismatch mismatch = compareField(id, field, host)) return mismatch;
      } else if (isStrict) {
        return Mismatch{id, "only Clang sees '" + nameOfField(field, types_) + "'"};
      }
    }
    if (!isStrict || pairs.hostOnly.empty()) return {};
    return Mismatch{id, "only the host compiler sees '" + hostNameOf(pairs.hostOnly.front(), isClosure).str() + "'"};
  }

  MaybeMismatch compareField(format::TypeId owner, const format::Field& field, llvm::DWARFDie host) {
    const std::string name = "'" + nameOfField(field, types_) + "'";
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

  const std::vector<format::Type>& types_;
  const std::vector<TypeOrigin>& origins_;
  DwarfClasses classes_;
  llvm::DenseSet<std::pair<format::TypeId, std::uint64_t>> assumed_;  ///< Classes that agree, or are being compared.
};

std::string describe(const Mismatch& mismatch, const ParsedSource& parsed) {
  return llvm::formatv("the host compiler and Clang lay out '{0}' differently: {1}{2}",
                       parsed.unit.types[mismatch.type].name, mismatch.detail,
                       parsed.origins[mismatch.type].closure ? "; name each capture in the lambda's brackets" : "");
}

}  // namespace

std::vector<LayoutError> checkLayouts(ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> rootTypes,
                                      const HostObject& object, llvm::DWARFContext& dwarf) {
  LayoutChecker checker(parsed, dwarf);
  const auto messageOf = [&](const Mismatch& mismatch) -> std::string {
    return parsed.origins[mismatch.type].position + ": error: " + describe(mismatch, parsed);
  };
  for (auto [root, host] : llvm::zip(parsed.unit.roots, rootTypes))
    if (const MaybeMismatch mismatch = host ? checker.check(root.type, host) : checker.check(root.type))
      root.refuse(messageOf(*mismatch));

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

void checkOptionalLayouts(ParsedSource& parsed, llvm::ArrayRef<llvm::DWARFDie> targetTypes, llvm::DWARFContext& dwarf) {
  Unit& unit = parsed.unit;
  if (unit.targets.empty() && unit.completions.empty()) return;
  LayoutChecker checker(parsed, dwarf);
  for (const auto& [target, host] : llvm::zip(unit.targets, targetTypes))
    if (const MaybeMismatch mismatch = checker.check(target.type, host)) target.refusal = describe(*mismatch, parsed);
  std::erase_if(unit.completions, [&](format::TypeId id) { return !checker.hasClassNamedAs(id) || checker.check(id); });
}

}  // namespace rhizome::translator
