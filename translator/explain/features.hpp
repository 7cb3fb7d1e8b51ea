// What a kernel pays for beyond loads, stores and arithmetic, and the lines that bring each thing in.
#pragma once

#include "translator/explain/lines.hpp"

namespace rhizome::translator {

/// Expects a kernel's module before anything is inlined.
Findings findFeatures(llvm::Function& kernel);

/// Expects that each allocation has been given its heap. Says which.
Findings findAllocations(llvm::Function& kernel);

/// Expects optimised code. Says which form each `std::sort` has taken.
Findings findSorts(llvm::Function& kernel);

}  // namespace rhizome::translator
