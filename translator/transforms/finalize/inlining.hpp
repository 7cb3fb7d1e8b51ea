// Limits the OpenCL driver's inlining. Drivers inline nearly everything, and a large program then takes minutes to
// build.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects no recursion. If `kernel` would be too large with every call inlined, leaves `noinline` on the functions
/// that would add most. The device library's outlined functions get `minsize`, so that drivers do not unroll them.
void limitInlining(llvm::Function& kernel);

/// PoCL builds what is inlined into a kernel three times over, and gains nothing by that if it cannot vectorize across
/// work-items. So if `kernel` is large, has loops and uses nothing of its group, this moves its code into a function
/// with `kernelBodyAttribute`. Returns whether it did.
bool outlineBody(llvm::Function& kernel);

/// PoCL inlines any function that asks for a work-item's ids, even a `noinline` one. Expects the two above to have
/// run. Leaves such functions reading the ids from variables that the kernel sets.
void passIdsToOutlinedCode(llvm::Function& kernel);

}  // namespace rhizome::translator
