// Uses post-dominators to find the barrier that the rest of the group reaches after each failure.
#include "translator/transforms/barriers/uniform_exit.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/barriers/exit_flags.hpp"

namespace rhizome::translator {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

/// An edge on which an item fails, and the block at whose end it must wait; null if there are no more barriers.
struct Failure {
  llvm::BasicBlock* from;
  unsigned edge;
  llvm::BasicBlock* waitsAfter = nullptr;
};

class BarrierPlanner {
 public:
  BarrierPlanner(llvm::Function& kernel, llvm::ArrayRef<llvm::ReturnInst*> ends) : kernel_(kernel) {
    runLlvmPasses(kernel, "loop-simplify");
    for (llvm::CallBase* barrier : callsOf(kernel.getParent()->getFunction(barrierName))) {
      llvm::SplitBlock(barrier->getParent(), barrier);
      waiting_.insert(barrier->getParent());
    }
    Blocks alive;
    const auto addPredecessors = [&] {
      for (std::size_t next = 0; next < alive.size(); ++next)
        alive.insert(llvm::pred_begin(alive[next]), llvm::pred_end(alive[next]));
    };
    for (llvm::ReturnInst* end : ends) alive.insert(end->getParent());
    addPredecessors();
    doomed_ = waiting_;
    doomed_.set_subtract(alive);
    alive.set_union(waiting_);
    addPredecessors();
    for (llvm::BasicBlock* block : alive)
      for (const auto [edge, successor] : llvm::enumerate(llvm::successors(block)))
        if (!alive.contains(successor)) failures_.push_back({block, static_cast<unsigned>(edge)});
  }

  std::optional<std::vector<Failure>> run() {
    if (llvm::any_of(failures_, [](const Failure& one) { return one.from->getTerminator()->getNumSuccessors() != 2; }))
      return std::nullopt;
    // Cut the failing edges for now, so that post-dominators describe the paths of the other work-items.
    llvm::SmallVector<llvm::BasicBlock*> cut;
    for (const Failure& failure : failures_) {
      llvm::Instruction& branch = *failure.from->getTerminator();
      cut.push_back(branch.getSuccessor(failure.edge));
      branch.setSuccessor(failure.edge, llvm::SplitEdge(failure.from, branch.getSuccessor(1 - failure.edge)));
    }
    postDominators_.recalculate(kernel_);
    loops_.analyze(llvm::DominatorTree(kernel_));
    // Post-dominators say nothing of the order of barriers in a loop that only a failure ends.
    const bool isPossible =
        llvm::none_of(doomed_, [&](const llvm::BasicBlock* block) { return loops_.getLoopFor(block); }) &&
        llvm::all_of(failures_, [&](Failure& failure) { return findWait(failure); });
    for (const auto& [failure, block] : llvm::zip(failures_, cut))
      failure.from->getTerminator()->setSuccessor(failure.edge, block);
    return isPossible ? std::optional(failures_) : std::nullopt;
  }

 private:
  [[nodiscard]] bool hasBarrier(const llvm::Loop& loop) const {
    return llvm::any_of(waiting_, [&](const llvm::BasicBlock* block) { return loop.contains(block); });
  }

  bool hasBarrierBetween(llvm::BasicBlock& fork, llvm::BasicBlock* join) const {
    llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
    seen.insert(join);
    return llvm::any_of(llvm::successors(&fork), [&](llvm::BasicBlock* side) {
      return llvm::any_of(llvm::depth_first_ext(side, seen),
                          [&](llvm::BasicBlock* block) { return waiting_.contains(block); });
    });
  }

  /// Walks down the post-dominators to the next barrier. It stops before a loop, since a jump into one would make the
  /// flow irreducible.
  bool findWait(Failure& failure) const {
    for (llvm::BasicBlock* block = failure.from->getTerminator()->getSuccessor(0); block;) {
      llvm::BasicBlock* next = postDominators_[block]->getIDom()->getBlock();
      const bool entersLoop = next && loops_.isLoopHeader(next) && hasBarrier(*loops_.getLoopFor(next));
      if (entersLoop || waiting_.contains(next) || hasBarrierBetween(*block, next)) {
        failure.waitsAfter = block;
        const llvm::Loop* loop = loops_.getLoopFor(block);
        return (!loop || hasBarrier(*loop)) && (!entersLoop || block->getSingleSuccessor());
      }
      block = next;
    }
    return true;
  }

  llvm::Function& kernel_;
  Blocks waiting_;  ///< Each starts with a barrier.
  Blocks doomed_;   ///< Those from which no path leads to a normal return.
  std::vector<Failure> failures_;
  llvm::PostDominatorTree postDominators_;
  llvm::LoopInfo loops_;
};

/// Several edges may share the code that reports a fault. Gives this edge its own copy, and returns the copy's returns.
llvm::SmallVector<llvm::ReturnInst*> copyFailingCode(const Failure& failure) {
  llvm::Instruction& branch = *failure.from->getTerminator();
  llvm::BasicBlock* first = branch.getSuccessor(failure.edge);
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock* block : llvm::depth_first(first))
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", block->getParent()));
  llvm::remapInstructionsInBlocks(blocks, copies);
  first->removePredecessor(failure.from, true);
  branch.setSuccessor(failure.edge, blocks.front());

  llvm::SmallVector<llvm::ReturnInst*> ends;
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::PHINode& phi : block->phis())
      phi.removeIncomingValueIf(
          [&](unsigned edge) { return !llvm::is_contained(llvm::predecessors(block), phi.getIncomingBlock(edge)); });
    if (auto* end = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator())) ends.push_back(end);
  }
  return ends;
}

/// The block that starts with the barrier after `before`, which is added if there is none.
llvm::BasicBlock* barrierAfter(llvm::BasicBlock& before) {
  llvm::Function* barrier = before.getModule()->getFunction(barrierName);
  if (llvm::BasicBlock* next = before.getSingleSuccessor())
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&next->front()); call && call->getCalledFunction() == barrier)
      return next;
  return llvm::SplitBlock(&before, llvm::IRBuilder<>(before.getTerminator()).CreateCall(barrier));
}

/// A jump to a barrier skips some definitions. The failed work-item never uses them, so they become poison there.
void repairSsa(llvm::Function& kernel, const Blocks& skips) {
  const llvm::DominatorTree dominators(kernel);
  for (llvm::Instruction* value : instructionsIn<llvm::Instruction>(kernel)) {
    llvm::SmallVector<llvm::Use*> broken;
    for (llvm::Use& use : value->uses())
      if (!dominators.dominates(value, use)) broken.push_back(&use);
    if (broken.empty()) continue;
    llvm::SSAUpdater updater;
    updater.Initialize(value->getType(), value->getName());
    updater.AddAvailableValue(value->getParent(), value);
    for (llvm::BasicBlock* skip : skips) updater.AddAvailableValue(skip, llvm::PoisonValue::get(value->getType()));
    for (llvm::Use* use : broken) updater.RewriteUse(*use);
  }
}

}  // namespace

bool lowerUniformExits(llvm::Function& kernel, llvm::ArrayRef<llvm::ReturnInst*> ends) {
  std::optional<std::vector<Failure>> failures = BarrierPlanner(kernel, ends).run();
  if (!failures) return false;
  std::erase_if(*failures, [](const Failure& failure) { return !failure.waitsAfter; });
  if (failures->empty()) return true;

  llvm::MapVector<llvm::BasicBlock*, llvm::SmallVector<llvm::ReturnInst*>> waiters;
  for (const Failure& failure : *failures) waiters[failure.waitsAfter].append(copyFailingCode(failure));
  llvm::SmallVector<llvm::BasicBlock*> votes;
  for (const auto& [before, failed] : waiters) votes.push_back(barrierAfter(*before));

  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::AllocaInst* parity = builder.CreateAlloca(builder.getInt32Ty(), nullptr, "parity");
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const ExitFlags flags(*builder.CreateStore(builder.getInt32(0), parity));
  Blocks skips;
  for (const auto& [waiter, vote] : llvm::zip(waiters, votes)) {
    for (llvm::ReturnInst* end : waiter.second) {
      builder.SetInsertPoint(end);
      flags.raise(builder, builder.CreateLoad(builder.getInt32Ty(), parity));
      skips.insert(end->getParent());
      llvm::ReplaceInstWithInst(end, llvm::BranchInst::Create(vote));
    }
    llvm::Instruction* next = vote->front().getNextNode();
    builder.SetInsertPoint(next);
    llvm::Value* now = builder.CreateLoad(builder.getInt32Ty(), parity);
    builder.CreateStore(builder.CreateXor(now, 1), parity);
    llvm::ReplaceInstWithInst(llvm::SplitBlockAndInsertIfThen(flags.isRaised(builder, now), next, true),
                              llvm::ReturnInst::Create(kernel.getContext()));
  }
  llvm::EliminateUnreachableBlocks(kernel);
  repairSsa(kernel, skips);
  llvm::DominatorTree dominators(kernel);
  llvm::PromoteMemToReg(parity, dominators);
  return true;
}

}  // namespace rhizome::translator
