// Lets a work-group leave together, more cheaply than "translator/passes/meeting.hpp", if its barriers are uniform.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// An item that fails skips to the barrier that the others will reach next, after which all leave. Where that depends
/// on a branch, a barrier is added before the branch. Expects faults lowered to returns; `ends` are the other returns.
/// Returns false, with the meaning of `kernel` unchanged, if there is no place for such a barrier.
bool leaveAtNextBarrier(llvm::Function& kernel, llvm::ArrayRef<llvm::ReturnInst*> ends);

}  // namespace rhizome::translator
