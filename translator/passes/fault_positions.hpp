// Gives each fault inside a library function the line of the user's call.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// A library function that may fault gains a parameter for that position, which inlining turns into a constant.
/// Expects only direct calls, and no library function that may fault to be used in any other way.
void passFaultPositions(llvm::Module& module, FaultSites& faults);

/// The same for the checks of the stack, which are added to optimised code.
void passLatePositions(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
