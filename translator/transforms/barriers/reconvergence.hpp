// Makes the work-items of a group meet again before their path joins one that has passed other barriers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// PoCL copies the code after such a join once for each edge that leads there, and then sends the whole group along the
/// edge that its first work-item took. So where branches after a barrier end in such a join, they get a
/// join of their own, with a barrier. Expects reducible control flow, and that all work-items of a group reach the same
/// barriers.
void reconvergeAfterBarriers(llvm::Function& kernel);

}  // namespace rhizome::translator
