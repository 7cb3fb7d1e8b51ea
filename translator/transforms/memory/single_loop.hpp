// Makes one loop of cycles that overlap. Nested loops would make the work-items of a GPU's warp wait for each other at
// the end of the inner one, although they will soon run its code again.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

using Heads = llvm::SmallVector<llvm::BasicBlock*, 0>;

/// Each turn of the loop runs, in order, the code from each of `heads` that the work-item has come to. Only cycles that
/// avoid all of them remain inner loops.
void joinIntoSingleLoop(Heads heads);

}  // namespace rhizome::translator
