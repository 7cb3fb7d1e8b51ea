// Locals whose number or size is not known before the launch: those of recursive functions, and variable-length
// arrays. They go on the part of the item's stack that grows, above the fixed frames.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Where the growing part of the stack ends so far, and where it must end. The top stays a multiple of 8.
llvm::GlobalVariable* stackTop(llvm::Module& module);
llvm::GlobalVariable* stackLimit(llvm::Module& module);
bool growsStack(const llvm::Module& module);

/// Before `next`: takes `bytes` from the stack, or faults. Returns their address.
llvm::Value* pushBytes(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults);

/// Moves the variable-length locals of `function`, or with `isRecursive` all its locals, to the growing stack.
void moveToGrowingStack(llvm::Function& function, bool isRecursive, FaultSites& faults);

}  // namespace rhizome::translator
