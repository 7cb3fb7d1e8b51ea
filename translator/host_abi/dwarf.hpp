// The little of DWARF that describes the layout of a class.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>

#include <vector>

namespace rhizome::translator {

using DwarfClasses = llvm::StringMap<std::vector<llvm::DWARFDie>>;

/// True for a class, struct or union.
bool isDwarfClass(llvm::dwarf::Tag tag);

/// Every class that is defined, by its name without scopes or template arguments.
DwarfClasses dwarfClassesIn(llvm::DWARFContext& dwarf);

/// The type of a member, base, pointer or array, without qualifiers and aliases. Invalid for `void`.
llvm::DWARFDie dwarfTypeOf(llvm::DWARFDie entry);

llvm::StringRef dwarfIdentifierOf(llvm::DWARFDie entry);
std::uint64_t dwarfNumberOf(llvm::DWARFDie entry, llvm::dwarf::Attribute attribute);

/// The non-virtual bases and then the members that the programmer declared, each in order.
std::vector<llvm::DWARFDie> dwarfFieldsOf(llvm::DWARFDie record);

/// The arguments of a class template, with packs flattened.
std::vector<llvm::DWARFDie> dwarfArgumentsOf(llvm::DWARFDie record);

/// The symbol of a variable that `object` defines; empty if it is not known.
std::string dwarfSymbolOf(llvm::DWARFDie variable, const llvm::object::ObjectFile& object);

/// Where a field starts in its class, in bits.
std::uint64_t dwarfPositionOf(llvm::DWARFDie field);

}  // namespace rhizome::translator
