// Keeps the stack of the user's calls, from which a fault gets its trace and the library's accesses their line.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects inlined code. Leaves calls of the sanitizer around each remaining call from the user's code, and positions
/// that name the inlined calls at each fault site.
void trackCalls(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
