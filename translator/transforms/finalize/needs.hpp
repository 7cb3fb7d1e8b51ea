// Finds the user's lines that need what a device may lack, so that a refusal can name them.
#pragma once

#include "format/code.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects placed code, with atomic operations that are still instructions.
format::NeedingLines findNeedingLines(llvm::Function& kernel);

}  // namespace rhizome::translator
