// OpenCL has no recursion.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Throws `UserError` if a function may call itself.
void refuseRecursion(llvm::Module& module);

}  // namespace rhizome::translator
