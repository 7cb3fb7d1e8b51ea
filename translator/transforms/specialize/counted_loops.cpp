// Computes the trip count before the loop, and counts it down to zero.
#include "translator/transforms/specialize/counted_loops.hpp"

#include "translator/analysis/trip_count.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

void useTripCount(llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  llvm::ICmpInst* test =
      loop.isInnermost() && loop.isLoopSimplifyForm() && loop.getExitingBlock() ? loop.getLatchCmpInst() : nullptr;
  if (!test || !test->isEquality() || !test->getOperand(0)->getType()->isPointerTy()) return;
  const llvm::SCEV* last = exitIteration(loop, *loop.getLoopLatch(), evolution);
  if (!last) return;
  llvm::Value* tripCount =
      expandInPreheader(loop, evolution.getAddExpr(last, evolution.getOne(last->getType())), evolution);

  auto* branch = llvm::cast<llvm::BranchInst>(loop.getLoopLatch()->getTerminator());
  llvm::PHINode* left =
      llvm::PHINode::Create(tripCount->getType(), 2, "tripsLeft" + variableSuffix, loop.getHeader()->begin());
  llvm::IRBuilder<> builder(branch);
  llvm::Value* fewer = builder.CreateSub(left, llvm::ConstantInt::get(left->getType(), 1));
  left->addIncoming(tripCount, loop.getLoopPreheader());
  left->addIncoming(fewer, branch->getParent());
  branch->setCondition(loop.contains(branch->getSuccessor(0)) ? builder.CreateIsNotNull(fewer)
                                                              : builder.CreateIsNull(fewer));
  evolution.forgetLoop(&loop);
}

}  // namespace

void countPointerLoops(llvm::Function& function) {
  runLlvmPasses(function, "loop-simplify");
  withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      useTripCount(*loop, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function));
  });
}

}  // namespace rhizome::translator
