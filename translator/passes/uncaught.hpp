// Decides what becomes of an exception that no handler of the user's takes. The launch is then thrown away, so
// nothing needs to be unwound, and a kernel with no handler at all pays nothing for exceptions.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// With no handler in the kernel, each `throw` becomes a fault site and landing pads go; the standard library's own
/// exceptions are then built by the host. Otherwise the kernel function catches and reports whatever is left.
/// Expects a kernel that has not been optimised.
void reportUncaught(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
