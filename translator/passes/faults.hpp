// Turns fault sites into returns: OpenCL has no way to stop a work-item from inside a call.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A site records its fault, sets the item's `failed` flag and returns; so does each caller that finds the flag set.
void lowerFaults(llvm::Function& kernel);

}  // namespace rhizome::translator
