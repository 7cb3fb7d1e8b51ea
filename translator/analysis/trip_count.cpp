// Accepts only counts that can be computed before the loop, without side effects on where variables live.
#include "translator/analysis/trip_count.hpp"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>

namespace rhizome::translator {

llvm::Value* variableBehind(llvm::Value& pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(&pointer, objects, nullptr, 0);
  const auto* found = llvm::find_if(objects, llvm::IsaPred<llvm::AllocaInst, llvm::GlobalVariable>);
  return found == objects.end() ? nullptr : const_cast<llvm::Value*>(*found);
}

const llvm::SCEV* exitIteration(llvm::Loop& loop, const llvm::BasicBlock& block, llvm::ScalarEvolution& evolution) {
  const llvm::SCEV* iteration = evolution.getExitCount(&loop, &block);
  if (llvm::isa<llvm::SCEVCouldNotCompute>(iteration) || iteration->getType()->getIntegerBitWidth() > 64)
    return nullptr;
  const bool usesVariable = llvm::SCEVExprContains(iteration, [](const llvm::SCEV* part) {
    const auto* leaf = llvm::dyn_cast<llvm::SCEVUnknown>(part);
    return leaf && leaf->getType()->isPointerTy() && variableBehind(*leaf->getValue());
  });
  const llvm::SCEVExpander expander(evolution, block.getDataLayout(), "tripCount");
  if (usesVariable || !expander.isSafeToExpandAt(iteration, loop.getLoopPreheader()->getTerminator())) return nullptr;
  return evolution.getNoopOrZeroExtend(iteration, llvm::Type::getInt64Ty(block.getContext()));
}

llvm::Value* expandInPreheader(llvm::Loop& loop, const llvm::SCEV* formula, llvm::ScalarEvolution& evolution) {
  llvm::Instruction* end = loop.getLoopPreheader()->getTerminator();
  return llvm::SCEVExpander(evolution, end->getDataLayout(), "tripCount").expandCodeFor(formula, nullptr, end);
}

}  // namespace rhizome::translator
