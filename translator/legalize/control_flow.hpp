// OpenCL C does not allow a jump into the middle of a loop.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects any control flow. Leaves it reducible: each loop has one entry.
void makeControlFlowReducible(llvm::Module& module);

}  // namespace rhizome::translator
