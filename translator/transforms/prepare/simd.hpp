// Expands the host's SIMD instructions lane by lane. Libraries such as Eigen and GLM are written in them, and this
// keeps their layouts and their order of operations, and so their results.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects locals in registers. Leaves plain IR in place of the common SSE and AVX intrinsics, and of inline assembly
/// without instructions. Others stay, to be refused later.
void lowerSimd(llvm::Function& function);

}  // namespace rhizome::translator
