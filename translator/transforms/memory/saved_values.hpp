// What an unfinished recursive call leaves on the stack: the values that it will need, and above them the state in
// which it resumes.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Before `call`: pushes the contents of `variables`, and `state`.
void saveValues(llvm::Instruction& call, llvm::ArrayRef<llvm::AllocaInst*> variables, llvm::Value* state,
                FaultSites& faults);

/// The state that was pushed last.
llvm::Value* savedState(llvm::IRBuilderBase& builder, llvm::Module& module);

/// Pops what `saveValues` pushed for the same `variables`.
void restoreValues(llvm::IRBuilderBase& builder, llvm::ArrayRef<llvm::AllocaInst*> variables);

}  // namespace rhizome::translator
