// Notes the functions of libstdc++ that call the comparator of a tree, or the hash of a table.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Leaves `keySearchMetadata` on `function`, the IR of `written`, if it is one of them.
void recordKeySearch(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types);

}  // namespace rhizome::translator
