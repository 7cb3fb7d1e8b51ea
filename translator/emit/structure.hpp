// From a reducible flow graph to nested statements, along its dominator tree.
#pragma once

#include "translator/emit/blocks.hpp"

namespace rhizome::translator {

/// Loops come out endless, and every path ends in a forward `goto` or a `return`; `tidyJumps` takes it from there.
Statements structureFlow(llvm::Function& function, BlockWriter& writer);

}  // namespace rhizome::translator
