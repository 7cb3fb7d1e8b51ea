// What an unfinished recursive call leaves behind: the values that it will need, and the number of the call.
//
// They form a stack of words, whose newest few are in registers. A call that returns before its words are displaced
// from there touches no memory. A private array would be slower than the buffer: where the work-items of a warp
// are at different depths, it costs a GPU one access for every four bytes of each.
#pragma once

#include "translator/transforms/memory/dynamic_stack.hpp"

namespace rhizome::translator {

struct RecursiveCall {
  llvm::Instruction* start;      ///< Before which it saves.
  llvm::BasicBlock* resumption;  ///< What follows the call.
  llvm::SmallVector<llvm::AllocaInst*> saved;
};

/// Saves the variables of each of `calls`, and restores them at the start of its resumption. Ends the block `returned`
/// with a branch to the resumption of the innermost unfinished call, or to `finished` if there is none.
void saveAndResume(llvm::ArrayRef<RecursiveCall> calls, llvm::BasicBlock& returned, llvm::BasicBlock& finished,
                   StackOrder order, FaultSites& faults);

}  // namespace rhizome::translator
