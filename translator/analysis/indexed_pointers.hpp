// Finds the pointers and views by which a kernel may reach beyond the objects that they point to. Every pointer to a
// type that the kernel's code indexes or casts anywhere counts, and only a proof ("pointer_escape.hpp") exempts a
// member.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Expects the kernel's own IR, with the front end's notes and marks.
format::PointerUses findPointerUses(const llvm::Module& module, const FieldMarks& marks,
                                    const format::Catalog& catalog);

}  // namespace rhizome::translator
