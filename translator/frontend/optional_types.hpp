// Describes the types that matter only if another part of the program turns out to lead to them.
#pragma once

#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Fills in the unit's targets and completions. Must run after all other types have been described. A target's symbols
/// are those of its functions in the IR.
void describeOptionalTypes(clang::CodeGenerator& generator, llvm::ArrayRef<const clang::CXXRecordDecl*> classes,
                           const std::string& uniqueSuffix, TypeTable& types, Unit& unit);

}  // namespace rhizome::translator
