// Shapes the loops in which a work-item waits for a monitor or for a static's initialiser.
//
// Where items run in lockstep, one that leaves a loop stands still until the others have left it too. So all that the
// waiting items depend on must lie inside their loop: the holder's work, its release of the lock while an exception
// passes, and the record of its fault. Code that ends in leaving the loop is kept inside by a branch back, which is
// never taken, though no compiler can tell.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Puts the initialiser of each function's static in a loop, and keeps in its loop the release of a guard or a monitor
/// by an exception. Expects Clang's unoptimised code, linked with the device library.
void shapeWaitingLoops(llvm::Module& module);

/// Keeps in each waiting loop the code that leads from it to a fault. Expects faults lowered to returns; `ends` are the
/// other returns of `function`.
void keepFaultsInWaitingLoops(llvm::Function& function, llvm::ArrayRef<llvm::ReturnInst*> ends);

}  // namespace rhizome::translator
