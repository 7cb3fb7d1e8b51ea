// Libraries such as Eigen and GLM are written in the host's SIMD instructions. Doing the same lane by lane keeps their
// layouts and their order of operations, and so their results.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Rewrites the common SSE and AVX intrinsics as plain IR, and leaves the others to be refused. Also drops inline
/// assembly that has no instruction. Expects locals in registers.
void lowerSimd(llvm::Function& function);

}  // namespace rhizome::translator
