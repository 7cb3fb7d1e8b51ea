// Takes out the checks that a launch can settle beforehand, from its range and the kernel's inputs. A check
// stays if no formula says when it fails.
#pragma once

#include "translator/analysis/bounds.hpp"

namespace rhizome::translator {

/// Adds to `proof` what `format::Premise::NoFailure` must then establish. `bounds` is of no use afterwards.
void dropProvableChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof);

}  // namespace rhizome::translator
