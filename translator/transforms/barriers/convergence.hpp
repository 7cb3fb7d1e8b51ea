// Group code is any function that may reach a barrier or a shared variable. These passes keep LLVM from moving its
// barriers, and bring it into the kernel function.
#pragma once

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects any IR. Leaves `convergent` on each function that may reach a barrier, so that LLVM puts no call of it under
/// further conditions, and `alwaysinline` on all group code.
void markConvergent(llvm::Module& module);

/// Expects no recursion. Leaves all group code inlined into `kernel`, since only a kernel can declare OpenCL's local
/// memory.
void inlineGroupCode(llvm::Function& kernel);

llvm::SmallVector<llvm::GlobalVariable*> sharedVariables(llvm::Module& module);

}  // namespace rhizome::translator
