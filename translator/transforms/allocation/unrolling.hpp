// Unrolls short loops completely where that lets memory become registers, whatever LLVM's own cost model says.
#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Names the loop that should be unrolled for the sake of an instruction; null if there is none.
using LoopChoice = llvm::function_ref<const llvm::Loop*(llvm::Instruction&, llvm::LoopInfo&, llvm::ScalarEvolution&)>;

/// Unrolls the chosen loops that have a small constant trip count, but none that lies in another of them. Takes the
/// instructions that it adds from `budget`. Returns whether it unrolled any.
bool unrollChosenLoops(llvm::Function& function, LoopChoice choose, std::size_t& budget);

/// Folds what unrolling has made constant, and turns locals into registers.
void foldUnrolledCode(llvm::Function& function);

/// Expects optimised code. Unrolls the loops whose counters index small locals. Returns whether there were any.
bool unrollOverLocals(llvm::Module& module);

}  // namespace rhizome::translator
