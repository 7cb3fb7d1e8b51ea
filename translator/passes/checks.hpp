// Turns the failure paths of Clang's instrumentation, libstdc++'s assertions and `assert` into fault sites.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Expects locals in registers and nothing else optimised, so that each failure is still next to its comparison.
void lowerChecks(llvm::Function& function, FaultSites& faults);

/// For UNCHECKED: assumes that every index, pointer and divisor is good. The user's `assert`s stay.
void dropChecks(llvm::Module& module);

}  // namespace rhizome::translator
