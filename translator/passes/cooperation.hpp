// Keeps the code in which items cooperate, through barriers and shared variables, where later passes need it.
#pragma once

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Marks all that may reach a barrier as `convergent`, so that LLVM makes no call of it depend on more conditions.
/// Asks for it to be inlined, like all that may reach a shared variable.
void markCooperativeCode(llvm::Module& module);

/// Inlines the rest of that code into `kernel`: only a kernel can declare OpenCL's local memory. Expects no recursion.
void inlineCooperativeCode(llvm::Function& kernel);

llvm::SmallVector<llvm::GlobalVariable*> sharedVariables(llvm::Module& module);

}  // namespace rhizome::translator
