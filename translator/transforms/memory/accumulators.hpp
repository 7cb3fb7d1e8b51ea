// Passes a running total through recursive calls whose results are only added up, or combined by another operation on
// integers for which the order does not matter. A call then has no partial total to save, and often nothing left to do.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code with direct calls. Such functions get a last parameter, which they combine into their result.
void threadAccumulators(llvm::Module& module);

}  // namespace rhizome::translator
