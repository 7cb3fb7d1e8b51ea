// Records the types T for which a function may move a `T*` beyond one object. A `T*` stays a `T*` through any variable,
// container or call, so only the expressions that index it or change its type matter. A cast counts as indexing.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Leaves the pointer metadata of "translator/support/conventions.hpp" on `function`, the IR of `written`.
void recordPointerUses(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types);

}  // namespace rhizome::translator
