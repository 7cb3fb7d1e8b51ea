// LLVM assumes that a program makes no mistake, and may delete the code that does. These passes take that licence away.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects Clang's code, with locals in memory. Leaves a fault where the user's function ends without a result, and
/// zeros in small locals that may hold pointers, so that one which is never set is a null pointer.
void defineUndefinedBehaviour(llvm::Function& function, FaultSites& faults);

/// Expects any IR. Leaves no promise that a pointer is valid, and the attribute `sanitize_address`, under which LLVM
/// adds no access that the source does not make.
void keepMistakes(llvm::Function& function);

}  // namespace rhizome::translator
