// Leaves on the IR what only the syntax tree knows, in the terms of "translator/support/conventions.hpp".
#pragma once

#include "translator/frontend/clang.hpp"
#include "translator/frontend/type_table.hpp"

namespace rhizome::translator {

/// Marks library functions, names the host's copy of each function and variable, and describes variables' types.
void addNotes(clang::CodeGenerator& generator, const HostCompiler& host, TypeTable& types);

}  // namespace rhizome::translator
