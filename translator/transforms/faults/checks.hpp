// Turns the failure paths of Clang's instrumentation, libstdc++'s assertions and `assert` into fault sites.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects locals in registers and nothing else optimised, so that each failure is still next to its comparison. Leaves
/// a fault site in place of each call of a failure handler.
void lowerChecks(llvm::Function& function, FaultSites& faults);

/// For `--unchecked`. Expects the sites that `lowerChecks` made. Leaves `unreachable` in place of those for indices,
/// null pointers and divisors, so that LLVM removes the checks. The user's `assert`s stay.
void dropChecks(llvm::Module& module);

}  // namespace rhizome::translator
