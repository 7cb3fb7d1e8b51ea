// Runs stages, and prints the IR after the pass or stage that RHIZOME_PRINT_AFTER names.
#pragma once

#include "translator/pipeline/pass.hpp"

namespace rhizome::translator {

/// The value of RHIZOME_PRINT_AFTER; empty if it is not set.
llvm::StringRef printAfterName();

/// Throws `InternalError` if `module` is malformed. `after` names the pass or stage that ran last.
void verify(const llvm::Module& module, llvm::StringRef after);

void runStage(const Stage& stage, PassState& state);

/// Runs `stage` on several kernels at once. Unless all its passes are serial, each must have its own `LLVMContext`.
void runStage(const Stage& stage, llvm::ArrayRef<PassState*> states);

}  // namespace rhizome::translator
