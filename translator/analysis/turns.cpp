#include "translator/analysis/turns.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace rhizome::translator {

llvm::Value* variableBehind(llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, 0);
  const auto* found = llvm::find_if(objects, llvm::IsaPred<llvm::AllocaInst, llvm::GlobalVariable>);
  return found == objects.end() ? nullptr : const_cast<llvm::Value*>(*found);
}

const llvm::SCEV* exitingTurn(llvm::Loop& loop, const llvm::BasicBlock& block, llvm::ScalarEvolution& evolution) {
  const llvm::SCEV* turn = evolution.getExitCount(&loop, &block);
  if (llvm::isa<llvm::SCEVCouldNotCompute>(turn) || turn->getType()->getIntegerBitWidth() > 64) return nullptr;
  const bool usesVariable = llvm::SCEVExprContains(turn, [](const llvm::SCEV* part) {
    const auto* leaf = llvm::dyn_cast<llvm::SCEVUnknown>(part);
    return leaf && leaf->getType()->isPointerTy() && variableBehind(*leaf->getValue());
  });
  const llvm::SCEVExpander expander(evolution, block.getDataLayout(), "turns");
  if (usesVariable || !expander.isSafeToExpandAt(turn, loop.getLoopPreheader()->getTerminator())) return nullptr;
  return evolution.getNoopOrZeroExtend(turn, llvm::Type::getInt64Ty(block.getContext()));
}

llvm::Value* computeBefore(llvm::Loop& loop, const llvm::SCEV* formula, llvm::ScalarEvolution& evolution) {
  llvm::Instruction* end = loop.getLoopPreheader()->getTerminator();
  return llvm::SCEVExpander(evolution, end->getDataLayout(), "turns").expandCodeFor(formula, nullptr, end);
}

}  // namespace rhizome::translator
