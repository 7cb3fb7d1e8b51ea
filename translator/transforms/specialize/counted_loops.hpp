// Gives loops over pointers a counter. A driver sees pointers as plain integers and cannot tell that `p += 16` will
// ever equal `end`, so it would not unroll a range-for.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code. Leaves a test of a counter in place of each inner loop's comparison of pointers. A loop with
/// a second exit, or without a computable trip count, stays as it is.
void countPointerLoops(llvm::Function& function);

}  // namespace rhizome::translator
