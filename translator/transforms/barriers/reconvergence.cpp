// Walks the blocks that a whole group reaches together, and looks at the barrier-free region that each one opens.
#include "translator/transforms/barriers/reconvergence.hpp"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

/// The blocks after `fork` and before `join`, which post-dominates it.
struct Region {
  llvm::BasicBlock* fork;
  llvm::BasicBlock* join;
  Blocks between;
};

void mergeExits(llvm::Function& kernel) {
  llvm::SmallVector<llvm::Instruction*> exits;
  for (llvm::BasicBlock& block : kernel)
    if (llvm::succ_empty(&block)) exits.push_back(block.getTerminator());
  if (exits.size() < 2) return;
  llvm::BasicBlock* end = llvm::BasicBlock::Create(kernel.getContext(), "end", &kernel);
  llvm::ReturnInst::Create(kernel.getContext(), end);
  for (llvm::Instruction* exit : exits) llvm::ReplaceInstWithInst(exit, llvm::BranchInst::Create(end));
}

class RegionFinder {
 public:
  RegionFinder(llvm::Function& kernel, llvm::Function& barrier)
      : dominators_(kernel), postDominators_(kernel), loops_(dominators_) {
    for (llvm::CallBase* call : callsOf(&barrier)) waiting_.insert(call->getParent());
  }

  /// A region after a barrier, whose join other paths reach too.
  std::optional<Region> findOpen() const {
    Blocks together;
    together.insert(dominators_.getRoot());
    for (std::size_t next = 0; next < together.size(); ++next) {
      llvm::BasicBlock* block = together[next];
      const std::optional<Region> region = regionAfter(*block);
      if (!region)
        together.insert(llvm::succ_begin(block), llvm::succ_end(block));
      else if (isOpen(*region))
        return region;
      else
        together.insert(region->join);
    }
    return std::nullopt;
  }

  bool dominates(const llvm::BasicBlock* first, const llvm::BasicBlock* second) const {
    return dominators_.dominates(first, second);
  }

 private:
  bool hasBarrier(llvm::ArrayRef<llvm::BasicBlock*> blocks) const {
    return llvm::any_of(blocks, [&](llvm::BasicBlock* block) { return waiting_.contains(block); });
  }

  /// The work-items may go round such a loop different numbers of times.
  bool isInLoopWithoutBarrier(const llvm::BasicBlock* block) const {
    const llvm::Loop* loop = loops_.getLoopFor(block);
    return loop && !hasBarrier(loop->getBlocks());
  }

  /// Nothing if the whole group takes the same edge out of `fork`.
  std::optional<Region> regionAfter(llvm::BasicBlock& fork) const {
    if (fork.getTerminator()->getNumSuccessors() < 2 && !isInLoopWithoutBarrier(&fork)) return std::nullopt;
    Region region{&fork, &fork, {}};
    do region.join = postDominators_[region.join]->getIDom()->getBlock();
    while (region.join && isInLoopWithoutBarrier(region.join));
    llvm::df_iterator_default_set<llvm::BasicBlock*> seen;
    seen.insert(region.join);
    for (llvm::BasicBlock* side : llvm::successors(&fork))
      for (llvm::BasicBlock* block : llvm::depth_first_ext(side, seen)) region.between.insert(block);
    if (hasBarrier(region.between.getArrayRef())) return std::nullopt;
    return region.join ? region : Region{&fork, dominators_.getRoot(), {}};  // An endless loop leads nowhere new.
  }

  bool isOpen(const Region& region) const {
    return !dominates(region.join, region.fork) && llvm::any_of(waiting_, [&](const llvm::BasicBlock* block) {
      const auto isFromElsewhere = [&](llvm::BasicBlock* before) {
        return before != region.fork && !region.between.contains(before);
      };
      return dominates(block, region.fork) &&
             (!dominates(block, region.join) || llvm::any_of(llvm::predecessors(region.join), isFromElsewhere));
    });
  }

  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree postDominators_;
  llvm::LoopInfo loops_;
  Blocks waiting_;
};

/// Gives `own`, the rest of a region, its own copy of the blocks that other paths reach too, and adds the copies to it.
void copySharedBlocks(Blocks& own, llvm::ArrayRef<llvm::BasicBlock*> shared, llvm::BasicBlock& join) {
  // Values cross the copied edges through memory for the time being.
  llvm::SmallVector<llvm::AllocaInst*> slots;
  const auto demotePhis = [&](llvm::BasicBlock* block) {
    for (llvm::PHINode& phi : llvm::make_early_inc_range(block->phis())) slots.push_back(llvm::DemotePHIToStack(&phi));
  };
  demotePhis(&join);
  llvm::for_each(shared, demotePhis);
  for (llvm::BasicBlock* block : shared)
    for (llvm::Instruction* value : llvm::to_vector(llvm::make_pointer_range(*block)))
      if (value->isUsedOutsideOfBlock(block)) slots.push_back(llvm::DemoteRegToStack(*value));
  llvm::erase(slots, nullptr);

  llvm::ValueToValueMapTy copies;
  for (llvm::BasicBlock* block : shared) {
    llvm::BasicBlock* copy = llvm::CloneBasicBlock(block, copies, "", block->getParent());
    copies[block] = copy;
    own.insert(copy);
  }
  llvm::remapInstructionsInBlocks(own.getArrayRef(), copies);
  llvm::DominatorTree dominators(*join.getParent());
  llvm::PromoteMemToReg(slots, dominators);
}

}  // namespace

void reconvergeAfterBarriers(llvm::Function& kernel) {
  llvm::Function* barrier = kernel.getParent()->getFunction(barrierName);
  if (!barrier || barrier->use_empty()) return;
  llvm::EliminateUnreachableBlocks(kernel);
  mergeExits(kernel);
  for (;;) {
    const RegionFinder finder(kernel, *barrier);
    const std::optional<Region> region = finder.findOpen();
    if (!region) return;

    Blocks own;
    own.insert(region->fork);
    llvm::SmallVector<llvm::BasicBlock*> shared;
    for (llvm::BasicBlock* block : region->between)
      finder.dominates(region->fork, block) ? static_cast<void>(own.insert(block)) : shared.push_back(block);
    if (!shared.empty()) copySharedBlocks(own, shared, *region->join);
    own.remove_if([&](llvm::BasicBlock* block) { return !llvm::is_contained(llvm::successors(block), region->join); });
    llvm::BasicBlock* meeting = llvm::SplitBlockPredecessors(region->join, own.getArrayRef(), ".own");
    llvm::IRBuilder<>(meeting->getTerminator()).CreateCall(barrier);
  }
}

}  // namespace rhizome::translator
