// Notes, by the type that it points to, how a function may take a pointer beyond one object. A `T*` stays a `T*`
// through any variable, container or call, so only the expressions that index it or change its type need a look.
// A cast is not followed: it counts as indexing.
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Leaves the pointer notes of "translator/support/conventions.hpp" on `function`, the IR of `written`.
void notePointerUses(llvm::Function& function, const clang::FunctionDecl& written, const TypeTable& types);

}  // namespace rhizome::translator
