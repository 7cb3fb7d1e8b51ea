// Leaves on the IR what only the syntax tree knows, in the terms of "translator/support/conventions.hpp".
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Marks library functions, names the host's copy of each function and variable, describes variables' types, and
/// notes the uses of members that the IR does not show.
void addNotes(clang::CodeGenerator& generator, clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations,
              const HostCompiler& host, TypeTable& types);

}  // namespace rhizome::translator
