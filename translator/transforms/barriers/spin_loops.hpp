// Shapes the loops in which a work-item waits for a monitor or for a static's initializer, so that they cannot
// deadlock.
//
// On a GPU, work-items run in lockstep, and one that exits a loop is paused until the others have exited too. So all
// that the waiting ones depend on must be inside the loop: the lock holder's work, its release of the lock when an
// exception passes, and the recording of its fault. Code that would lie outside is kept inside by a branch back to the
// loop, which is never taken, although no compiler can tell.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Whether `instruction` reads the launch's fault flag. Only spin loops do, so this identifies them.
bool pollsForFaults(const llvm::Instruction& instruction);

/// Expects Clang's unoptimised code, linked with the device library. Leaves each local static's initializer in a spin
/// loop, and the release of a guard or monitor by an exception inside its loop.
void shapeSpinLoops(llvm::Module& module);

/// Expects faults lowered to returns; `ends` are the normal returns of `function`. Leaves inside each spin loop the
/// code that leads from it to a fault.
void keepFaultsInSpinLoops(llvm::Function& function, llvm::ArrayRef<llvm::ReturnInst*> ends);

}  // namespace rhizome::translator
