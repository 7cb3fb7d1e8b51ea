// Gives each fault inside a library function the line of the user's call.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects only direct calls. Leaves each library function that may fault or throw with a parameter for the position of
/// the user's call, which inlining later turns into a constant.
void propagateFaultPositions(llvm::Module& module, FaultSites& faults);

/// Does the same for stack overflow checks, which are added after optimisation.
void propagateStackFaultPositions(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
