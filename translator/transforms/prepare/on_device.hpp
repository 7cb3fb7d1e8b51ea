// Folds `onDevice()` to true, so that host-only code behind it is removed and not refused.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the front end's IR. Leaves no call of `onDevice()`, or of a function that only returns a test of it.
void foldOnDevice(llvm::Module& module);

}  // namespace rhizome::translator
