// The dynamic part of a work-item's stack, above the fixed frames. It holds the locals whose number or size is not
// known before the launch: those of recursive functions, and variable-length arrays.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// The variables that hold the top of the dynamic stack and its limit. The top stays a multiple of 8.
llvm::GlobalVariable* stackTop(llvm::Module& module);
llvm::GlobalVariable* stackLimit(llvm::Module& module);
bool growsStack(const llvm::Module& module);

/// Before `next`: takes `bytes` from the stack, or faults. Returns their address.
llvm::Value* pushBytes(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults);

/// Moves the variable-length locals of `function`, or with `isRecursive` all its locals, to the dynamic stack.
void moveToDynamicStack(llvm::Function& function, bool isRecursive, FaultSites& faults);

}  // namespace rhizome::translator
