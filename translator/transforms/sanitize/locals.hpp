// Makes a local known to the block map while it lives, so that an access through any pointer can be checked.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// The position of the line that declares `local`.
llvm::ConstantInt* declarationOf(llvm::AllocaInst& local, FaultSites& faults);

/// Replaces `local` with a larger one, which has room for a header and a granule of its own at the end, and its
/// lifetime markers with calls of the sanitizer.
void mapLocal(llvm::AllocaInst& local, FaultSites& faults);

}  // namespace rhizome::translator
