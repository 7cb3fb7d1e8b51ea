// Gives each work-item its own copy of the program's `thread_local` variables, as a new thread would have.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the linked program, with its aliases. Leaves direct calls where Clang's code takes the address of a
/// variable's initializer or destructor, so that only the kernels that use the variable reach those.
void prepareThreadLocals(llvm::Module& module);

/// Expects a kernel just extracted from a program so prepared. Leaves each variable as a local of `kernel`, whose
/// address is passed to the functions that need it. Before `kernel` returns, it destroys those that were constructed,
/// in reverse order.
void lowerThreadLocals(llvm::Function& kernel);

}  // namespace rhizome::translator
