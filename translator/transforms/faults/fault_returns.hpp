// Turns fault sites into returns: OpenCL has no way to stop a work-item from inside a call.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects no recursion or exceptions. Leaves no fault site: each records its fault, sets the work-item's `failed` flag
/// and returns. Each caller returns too when it finds the flag set.
void lowerFaults(llvm::Function& kernel);

}  // namespace rhizome::translator
