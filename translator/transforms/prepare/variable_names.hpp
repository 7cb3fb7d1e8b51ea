// Carries the names of the user's variables through optimisation, for the emitter to print. Each variable gets a debug
// record, which LLVM keeps attached to its value through inlining and rewriting.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects a function as Clang wrote it, with its locals still in memory. Leaves a debug record on each scalar variable
/// of the user's.
void recordVariableNames(llvm::Function& function);

/// Expects optimised code. Leaves each value named after the variable that held it, and no debug records.
void applyVariableNames(llvm::Module& module);

}  // namespace rhizome::translator
