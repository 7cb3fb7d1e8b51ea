// The trip counts of loops, from LLVM's scalar evolution.
#pragma once

#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The local or shared variable that `pointer` may point into, if any. Converting such a pointer to an integer, or
/// selecting between it and another, would force the variable into the buffer.
llvm::Value* variableBehind(llvm::Value& pointer);

/// The iteration, counted from 0 in 64 bits, in which `loop` would exit from `block`. Null unless the loop's preheader
/// can compute it.
const llvm::SCEV* exitIteration(llvm::Loop& loop, const llvm::BasicBlock& block, llvm::ScalarEvolution& evolution);

llvm::Value* expandInPreheader(llvm::Loop& loop, const llvm::SCEV* formula, llvm::ScalarEvolution& evolution);

}  // namespace rhizome::translator
