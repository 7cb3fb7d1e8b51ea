// libstdc++ does not check that an iterator of a tree or a list has an element.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects code that is not yet inlined. If `function` dereferences such an iterator, leaves a marked read of its node.
/// Unlike a call, that does not make the analyses lose sight of the pointer.
void markIteratorUse(llvm::Function& function);

/// Expects inlined code. Leaves a call of the sanitizer in place of each marked read.
void checkIterators(llvm::Function& function, FaultSites& faults);

}  // namespace rhizome::translator
