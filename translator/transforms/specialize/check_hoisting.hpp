// Moves checks out of small inner loops. A check is an extra exit, which keeps a driver from unrolling the loop and
// from overlapping its loads.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code that will not be optimised again. Gives each small inner loop with a known trip count a fast
/// copy without checks. The original stays, for the work-items that fail.
/// - Hoisted: a check of an index that follows the loop's counter is made once, before the loop.
/// - Deferred: in a loop that only reads, any other failed check sets a flag and redirects that iteration's loads to a
///   dummy address. If the flag is set at the end, the original loop runs from the start and reports the fault.
void hoistChecks(llvm::Function& function);

}  // namespace rhizome::translator
