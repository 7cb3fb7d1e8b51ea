// A driver sees pointers as plain numbers, and cannot tell that `p += 16` will ever equal `end`. So it does not unroll
// a range-for.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Ends each inner loop that compares pointers by a count of its turns instead. A loop with a second exit, or
/// without a count, stays as it is. Expects optimised code.
void countPointerLoops(llvm::Function& function);

}  // namespace rhizome::translator
