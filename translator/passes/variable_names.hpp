// Carries the names of the user's variables through optimisation, for the emitter to print.
// LLVM's debug records do the carrying: they follow a value wherever it is inlined, moved or merged.
#pragma once

#include "format/catalog.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects a function as Clang wrote it, with its locals still in memory.
void recordVariableNames(llvm::Function& function);

/// The innermost of the user's members at `offset` in a class; empty if there is none.
std::string fieldNameAt(const format::Catalog& catalog, format::TypeId id, std::uint64_t offset);

/// Names what `kernel` reads from its own object, of class `type`, after the field: "width", "rows", "rowsEnd".
void nameFields(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type);

/// Names each value after the variable that held it, and drops the records.
void applyVariableNames(llvm::Module& module);

}  // namespace rhizome::translator
