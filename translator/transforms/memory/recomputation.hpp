// Finds what a recursive call need not save: parameters that never change, and values that are cheap to compute again.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Metadata on a load that reads the same after any call that returns.
inline constexpr llvm::StringLiteral repeatableMetadata = "rhizome.repeatable";

void markRepeatable(llvm::LoadInst& load);

/// Sets of parameters, one of each function of `cycle` in order, that every call within the cycle only passes on.
std::vector<llvm::SmallVector<llvm::Argument*>> invariantParameters(llvm::ArrayRef<llvm::Function*> cycle);

struct Recomputation {
  llvm::SmallVector<llvm::Instruction*> saved;
  llvm::MapVector<llvm::Instruction*, llvm::Instruction*> copies;  ///< Of the live values that are not saved.
};

/// Computes before `next` as many as it can of the `live` instructions, from those that it lists as saved. Takes the
/// parameters that they use for invariant.
Recomputation recompute(llvm::ArrayRef<llvm::Value*> live, llvm::Instruction& next);

}  // namespace rhizome::translator
