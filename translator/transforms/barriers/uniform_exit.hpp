// Lets a work-group with uniform barriers exit together when one work-item has failed. This is much cheaper than the
// general method of divergent_exit.hpp.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A work-item that fails jumps to the barrier that the others reach next, after which all exit. If that depends on a
/// branch, a barrier is added before the branch.
/// Expects faults lowered to returns; `ends` are the normal returns. Returns false, with the meaning of `kernel`
/// unchanged, if there is no place for such a barrier.
bool lowerUniformExits(llvm::Function& kernel, llvm::ArrayRef<llvm::ReturnInst*> ends);

}  // namespace rhizome::translator
