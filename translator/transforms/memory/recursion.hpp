// OpenCL has no recursion. Functions that call one another in a cycle become one function with a loop, which saves on
// the work-item's stack what each unfinished call needs when it resumes.
#pragma once

#include "translator/analysis/reachability.hpp"
#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Functions that each call all the others, directly or not.
using Cycle = llvm::SmallVector<llvm::Function*>;

std::vector<Cycle> recursiveCycles(llvm::Module& module);

/// Expects legal operations, direct calls and no exceptions. Leaves no recursion and no variable-length local.
void lowerRecursion(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
