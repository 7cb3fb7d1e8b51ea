// Limits the OpenCL driver's inlining. Drivers inline nearly everything, and a large program then takes minutes to
// build.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects no recursion. If `kernel` would be too large with every call inlined, leaves `noinline` on the functions
/// that would add most.
void limitInlining(llvm::Function& kernel);

/// PoCL inlines any function that asks for a work-item's ids, even a `noinline` one. Expects `limitInlining` to have
/// run. Leaves such functions reading the ids from variables that the kernel sets.
void passIdsToOutlinedCode(llvm::Function& kernel);

}  // namespace rhizome::translator
