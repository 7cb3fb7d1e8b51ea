// Marks the casts and placements by which objects with pointers enter and leave untyped storage, of which the IR has
// no trace ("translator/support/storage_marks.hpp"). The standard library's own are the business of its rules.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Wraps each such pointer in a call. The code generator must not have started.
void wrapStorageCasts(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations);

/// Turns those calls into marks, once it has finished.
void markStorageCasts(llvm::Module& module);

}  // namespace rhizome::translator
