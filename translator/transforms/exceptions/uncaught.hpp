// Handles exceptions that no handler of the user's catches. The launch's results are then discarded, so nothing needs
// to be unwound, and a kernel without handlers pays nothing for exceptions.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects a kernel that has not been optimised. If it has no handler, leaves a fault site for each `throw` and no
/// landing pads; the host then constructs the standard library's exceptions. Otherwise leaves a catch-all in the kernel
/// function, which reports the exception.
void lowerUncaught(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
