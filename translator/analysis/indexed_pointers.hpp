// Finds the pointers and views through which a kernel may reach beyond the object that they point to. If the kernel
// indexes or casts a `T*` anywhere, every `T*` counts, except members for which "pointer_escape.hpp" proves otherwise.
//
// Down-casts and `const` are treated as coarsely. One cast to a derived class affects every pointer to that base. One
// cast that drops `const`, or one use of a `mutable` member, means that all const data may be written.
#pragma once

#include "translator/analysis/field_marks.hpp"

namespace rhizome::translator {

/// Expects the kernel's own module, with the front end's metadata and marks.
format::PointerUses findPointerUses(const llvm::Module& module, const FieldMarks& marks,
                                    const format::Catalog& catalog);

}  // namespace rhizome::translator
