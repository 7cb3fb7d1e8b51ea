// Finds the checks that the host can prove before a launch, from its range and the kernel's inputs. A check stays if
// no formula describes when it fails.
#pragma once

#include "translator/analysis/bounds.hpp"

namespace rhizome::translator {

/// Expects an inlined kernel whose inputs are arguments. Marks each provable check and gives it a switch, from
/// `firstSwitch` on, and adds to `proof` what a launch must establish to drop it. Invalidates `bounds`.
void proveChecks(llvm::Function& kernel, Bounds& bounds, format::Proof& proof, std::uint32_t firstSwitch = 0);

/// Leaves a constant condition on each check that `proveChecks` has marked.
void eliminateChecks(llvm::Module& module);

}  // namespace rhizome::translator
