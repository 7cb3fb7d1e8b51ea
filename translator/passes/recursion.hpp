// OpenCL has no recursion. Functions that call one another in a cycle become one function with a loop, which keeps
// on the item's stack what each unfinished call will need when it resumes.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Expects legal operations, direct calls and no exceptions. The control flow that it leaves may be irreducible.
void lowerRecursion(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
