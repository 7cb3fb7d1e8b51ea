// Finds the pointers and views by which a kernel may reach beyond the objects that they point to. Every pointer to a
// type that the kernel's code indexes or casts anywhere counts, and only a proof ("pointer_escape.hpp") exempts a
// member.
//
// Down-casts and constness are not traced either. One cast to a derived class makes every pointer to that base suspect,
// and one cast that drops `const`, or one use of a `mutable` member, brings back all that was sent as const.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Expects the kernel's own IR, with the front end's notes and marks.
format::PointerUses findPointerUses(const llvm::Module& module, const FieldMarks& marks,
                                    const format::Catalog& catalog);

}  // namespace rhizome::translator
