// OpenCL has atomic functions only for 32- and 64-bit integers, and not for each operation on those.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects any atomics. Leaves only those that the emitter can print; the others become compare-and-exchange loops. A
/// byte or a short is changed as part of the word around it.
void expandAtomics(llvm::Function& function);

}  // namespace rhizome::translator
