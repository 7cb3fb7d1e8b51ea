// The turns of a loop, as LLVM's scalar evolution counts them. Where that cannot, there is no count, and the loop stays
// as it is.
#pragma once

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The local or shared variable that `pointer` may point into, if any. Such a pointer must not be mixed with others,
/// nor become a number, or the variable would have to move to the heap.
llvm::Value* variableBehind(llvm::Value& pointer);

/// The turn, from 0 and in 64 bits, in which `loop` would leave from `block`. Null unless its preheader can compute
/// that.
const llvm::SCEV* exitingTurn(llvm::Loop& loop, const llvm::BasicBlock& block, llvm::ScalarEvolution& evolution);

llvm::Value* computeBefore(llvm::Loop& loop, const llvm::SCEV* formula, llvm::ScalarEvolution& evolution);

}  // namespace rhizome::translator
