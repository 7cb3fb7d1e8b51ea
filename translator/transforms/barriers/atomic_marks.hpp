// Makes each atomic operation record its address and kind, so that a split launch can merge sums and refuse other
// sharing ("format/marks.hpp").
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects optimised code, in which an unneeded result has no use, and atomics that are not yet expanded. Leaves a call
/// of `support.markAtomic` before each.
void markAtomics(llvm::Module& module);

}  // namespace rhizome::translator
