// OpenCL has atomic functions only for 32- and 64-bit integers, and not for each operation on those.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Builds the others from compare-and-exchange. A byte or a short is changed as part of the word around it.
void expandAtomics(llvm::Function& function);

}  // namespace rhizome::translator
