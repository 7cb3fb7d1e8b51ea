// Folds `onDevice()`, so that the branches it rules out are gone before anything in them is refused.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Replaces with its value each call of `onDevice()`, and of a function that only returns a test of it.
void foldOnDevice(llvm::Module& module);

}  // namespace rhizome::translator
