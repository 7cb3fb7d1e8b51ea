// Drivers inline nearly everything, and a large program then takes them minutes to build.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// If `kernel` would be too large with every call inlined, marks the functions that would grow it most `noinline`.
/// Expects no recursion.
void limitInlining(llvm::Function& kernel);

/// PoCL inlines whatever asks for the work-item's ids, `noinline` or not. Such functions get them from the kernel.
void passIdsToOutlinedCode(llvm::Function& kernel);

}  // namespace rhizome::translator
