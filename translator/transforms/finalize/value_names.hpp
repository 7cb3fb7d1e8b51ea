// Replaces the names that Clang and LLVM make up, such as "add3" and "conv21", with names built from the user's
// variables and fields, such as "rowsSize", "xSquared" and "pictureIndex".
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the user's variables and fields to be named already. Leaves no value with a made-up name, and changes
/// nothing but names.
void nameValues(llvm::Function& function);

}  // namespace rhizome::translator
