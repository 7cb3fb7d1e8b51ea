// Has each atomic operation that may be on one of the host's objects leave its mark ("format/marks.hpp").
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code, in which a result that is not needed has no use, and atomics that are not yet expanded.
void markAtomics(llvm::Module& module);

}  // namespace rhizome::translator
