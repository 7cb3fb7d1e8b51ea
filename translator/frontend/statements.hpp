// Walks all the code that a call of one function evaluates, without entering its callees.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Visits each statement and expression of a definition, with its member initializers and the default arguments that
/// it uses. A lambda's body is a function of its own, and is left out.
void forEachStatement(const clang::FunctionDecl& definition, llvm::function_ref<void(const clang::Stmt&)> visit);
void forEachStatement(const clang::Expr& initializer, llvm::function_ref<void(const clang::Stmt&)> visit);

}  // namespace rhizome::translator
