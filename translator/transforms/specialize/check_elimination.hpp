// Removes the checks that the host can prove before a launch, from its range and the kernel's inputs. A check stays if
// no formula describes when it fails.
#pragma once

#include "translator/analysis/bounds.hpp"

namespace rhizome::translator {

/// Expects an inlined kernel whose inputs are arguments. Leaves a constant condition on each provable check, and adds
/// to `proof` what a launch must establish for that to be right. Invalidates `bounds`.
void eliminateChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof);

}  // namespace rhizome::translator
