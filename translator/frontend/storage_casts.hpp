// Marks the casts and placement `new`s by which objects with pointers enter and leave untyped storage, since IR does
// not show them ("translator/support/storage_marks.hpp"). Those inside the standard library are skipped, because the
// runtime knows its containers.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Wraps each such pointer in a call. The code generator must not have started.
void wrapStorageCasts(clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations);

/// Turns those calls into marks, once it has finished.
void markStorageCasts(llvm::Module& module);

}  // namespace rhizome::translator
