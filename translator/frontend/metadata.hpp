// Records in the IR what only the syntax tree knows, as "translator/support/conventions.hpp" describes.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Marks library functions, names the host's copy of each function and variable, describes variables' types, and
/// records the uses of members that the IR does not show.
void addMetadata(clang::CodeGenerator& generator, clang::ASTContext& ast, llvm::ArrayRef<clang::Decl*> declarations,
                 const HostCompiler& host, TypeTable& types);

}  // namespace rhizome::translator
