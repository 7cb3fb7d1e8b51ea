// Loop versioning: `LoopPlanner` sorts a loop's checks, and `LoopCopier` makes the fast copy.
#include "translator/transforms/specialize/check_hoisting.hpp"

#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "translator/analysis/path_conditions.hpp"
#include "translator/analysis/trip_count.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/specialize/check_switches.hpp"

namespace rhizome::translator {
namespace {

constexpr std::size_t largestCopiedLoop = 300;  // Instructions.
/// A deferred failure is noticed only at the loop's end, so longer loops use the original.
constexpr std::uint64_t mostIterationsAfterFailure = 1 << 20;
/// In the unused start of the buffer, and aligned for any load.
constexpr std::uint64_t dummyAddress = 64;

struct LoopPlan {
  llvm::SmallVector<llvm::BasicBlock*> blocks;  ///< The header first.
  llvm::BasicBlock* preheader = nullptr;
  llvm::Value* isSafe = nullptr;
  llvm::SmallVector<llvm::BranchInst*> hoisted;
  llvm::SmallVector<llvm::BranchInst*> deferred;
};

/// A fault site, or one of LLVM's exit blocks before one.
bool leadsToFault(const llvm::BasicBlock* block) {
  for (unsigned steps = 0; block && steps < 3; ++steps, block = block->getSingleSuccessor())
    if (isFaultBlock(*block)) return true;
  return false;
}

class LoopPlanner {
 public:
  LoopPlanner(llvm::Loop& loop, llvm::ScalarEvolution& evolution) : loop_(loop), evolution_(evolution) {}

  std::optional<LoopPlan> run() {
    if (!loop_.isInnermost() || !loop_.isLoopSimplifyForm() || !isCopyable()) return std::nullopt;
    LoopPlan plan{.blocks = llvm::to_vector(loop_.blocks()),
                  .preheader = loop_.getLoopPreheader(),
                  .hoisted = {},
                  .deferred = {}};
    const llvm::SCEV* lastIteration = nullptr;
    llvm::SmallVector<const llvm::SCEV*> failingIterations;
    const bool mayDefer = onlyReads();
    for (llvm::BasicBlock* block : loop_.blocks()) {
      auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
      if (!branch || !loop_.isLoopExiting(block)) continue;
      const llvm::SCEV* iteration = exitIteration(loop_, *block, evolution_);
      if (llvm::none_of(llvm::successors(block), leadsToFault)) {
        lastIteration = iteration ? iteration : lastIteration;
      } else if (iteration) {
        plan.hoisted.push_back(branch);
        failingIterations.push_back(iteration);
      } else if (mayDefer && !mayHoldOnlyOnce(*branch->getCondition())) {
        plan.deferred.push_back(branch);
      }
    }
    if (!lastIteration || (plan.hoisted.empty() && plan.deferred.empty())) return std::nullopt;
    if (plan.hoisted.empty())
      failingIterations.push_back(evolution_.getConstant(lastIteration->getType(), mostIterationsAfterFailure));
    llvm::Value* last = expandInPreheader(loop_, lastIteration, evolution_);
    llvm::Value* failing = expandInPreheader(loop_, evolution_.getUMinExpr(failingIterations), evolution_);
    llvm::IRBuilder<> builder(plan.preheader->getTerminator());
    plan.isSafe = builder.CreateICmpULT(last, failing, "isSafe");
    llvm::Value* areProved = builder.getTrue();
    for (llvm::BranchInst* check : llvm::concat<llvm::BranchInst*>(plan.hoisted, plan.deferred))
      areProved = builder.CreateAnd(isCheckProved(builder, *check), areProved);
    plan.isSafe = builder.CreateOr(plan.isSafe, areProved);
    return plan;
  }

 private:
  [[nodiscard]] bool isCopyable() const {
    std::size_t size = 0;
    for (const llvm::BasicBlock* block : loop_.blocks()) {
      size += block->size();
      const auto waits = [](const llvm::Instruction& one) {
        return llvm::isa<llvm::CallBase>(one) && llvm::cast<llvm::CallBase>(one).isConvergent();
      };
      if (llvm::any_of(*block, waits) || !llvm::isa<llvm::BranchInst, llvm::SwitchInst>(block->getTerminator()))
        return false;
    }
    return size <= largestCopiedLoop;
  }

  /// Whether the loop only reads, and no address depends on an earlier iteration's loads. After a failed check, those
  /// loads may give anything.
  bool onlyReads() {
    for (llvm::BasicBlock* block : loop_.blocks()) {
      for (llvm::Instruction& instruction : *block) {
        auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
        const bool isHarmless = load ? load->isSimple() && !isLoopCarried(*load->getPointerOperand())
                                     : instruction.isTerminator() || llvm::isa<llvm::PHINode>(instruction) ||
                                           llvm::isSafeToSpeculativelyExecute(&instruction);
        if (!isHarmless) return false;
      }
    }
    return true;
  }

  bool isLoopCarried(llvm::Value& value) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
    if (!instruction || !loop_.contains(instruction) || !traced_.insert(instruction).second) return false;
    if (llvm::isa<llvm::PHINode>(value) && instruction->getParent() == loop_.getHeader()) return !isCounter(value);
    return llvm::any_of(instruction->operand_values(), [&](llvm::Value* operand) { return isLoopCarried(*operand); });
  }

  bool isCounter(llvm::Value& value) {
    return evolution_.isSCEVable(value.getType()) &&
           evolution_.hasComputableLoopEvolution(evolution_.getSCEV(&value), &loop_);
  }

  /// LLVM rewrites `i >= size` as `i == size`. Such a check cannot be deferred, since later iterations would pass it.
  bool mayHoldOnlyOnce(llvm::Value& condition) {
    auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&condition);
    return !comparison ||
           (comparison->isEquality() &&
            llvm::any_of(comparison->operand_values(), [&](llvm::Value* side) { return isCounter(*side); }));
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  llvm::DenseSet<const llvm::Instruction*> traced_;
};

class LoopCopier {
 public:
  explicit LoopCopier(const LoopPlan& plan) : plan_(plan), function_(*plan.preheader->getParent()) {}

  void run() {
    original_ = llvm::SplitBlock(plan_.preheader, plan_.preheader->getTerminator());
    copyBlocks();
    for (llvm::BranchInst* check : plan_.hoisted) dropExit(copyOf(*check));
    if (!plan_.deferred.empty()) defer();
    llvm::MDNode* mark = llvm::MDNode::get(function_.getContext(), {});
    for (llvm::BranchInst* check : plan_.hoisted) check->setMetadata(hoistedCheckMetadata, mark);
    for (llvm::BranchInst* check : plan_.deferred) check->setMetadata(deferredCheckMetadata, mark);
  }

 private:
  template <class Kind>
  Kind& copyOf(Kind& value) {
    return *llvm::cast<Kind>(copies_[&value]);
  }

  void copyBlocks() {
    copies_[original_] = plan_.preheader;
    for (llvm::BasicBlock* block : plan_.blocks) {
      blocks_.push_back(llvm::CloneBasicBlock(block, copies_, "", &function_));
      copies_[block] = blocks_.back();
    }
    llvm::remapInstructionsInBlocks(blocks_, copies_);
    for (llvm::BasicBlock* block : plan_.blocks) {
      for (llvm::BasicBlock* exit : llvm::successors(block)) {
        if (llvm::is_contained(plan_.blocks, exit)) continue;
        for (llvm::PHINode& phi : exit->phis()) {
          llvm::Value* value = phi.getIncomingValueForBlock(block);
          phi.addIncoming(copies_.count(value) != 0 ? &copyOf(*value) : value, &copyOf(*block));
        }
      }
    }
    llvm::ReplaceInstWithInst(plan_.preheader->getTerminator(),
                              llvm::BranchInst::Create(blocks_.front(), original_, plan_.isSafe));
  }

  /// Removes the exit of `check`, and returns the condition on which it was taken.
  llvm::Value* dropExit(llvm::BranchInst& check) {
    const bool leavesIf = !llvm::is_contained(blocks_, check.getSuccessor(0));
    llvm::IRBuilder<> builder(&check);
    llvm::Value* leaves = leavesIf ? check.getCondition() : builder.CreateNot(check.getCondition());
    check.getSuccessor(leavesIf ? 0 : 1)->removePredecessor(check.getParent(), true);
    builder.CreateBr(check.getSuccessor(leavesIf ? 1 : 0));
    check.eraseFromParent();
    return leaves;
  }

  /// One flag says whether this iteration has failed, and another whether any has. Loads are redirected by the first,
  /// since the second would make each iteration's loads wait for the one before.
  void defer() {
    llvm::IRBuilder<> builder(&function_.getEntryBlock().front());
    const std::array flags{builder.CreateAlloca(builder.getInt1Ty(), nullptr, "isBad"),
                           builder.CreateAlloca(builder.getInt1Ty(), nullptr, "hasFailed")};
    const auto [isBad, hasFailed] = flags;
    builder.SetInsertPoint(plan_.preheader->getTerminator());
    builder.CreateStore(builder.getFalse(), hasFailed);
    for (llvm::BasicBlock* block : blocks_)
      for (llvm::Instruction& instruction : *block)
        if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) redirect(*load, *isBad);
    builder.SetInsertPoint(blocks_.front()->getFirstInsertionPt());
    builder.CreateStore(builder.getFalse(), isBad);
    for (llvm::BranchInst* check : plan_.deferred) {
      llvm::BasicBlock& block = copyOf(*check->getParent());
      llvm::Value* fails = dropExit(copyOf(*check));
      builder.SetInsertPoint(block.getTerminator());
      fails = builder.CreateAnd(fails, builder.CreateNot(isCheckProved(builder, *check)));
      for (llvm::AllocaInst* flag : flags)
        builder.CreateStore(builder.CreateOr(builder.CreateLoad(builder.getInt1Ty(), flag), fails), flag);
    }
    for (llvm::BasicBlock* block : blocks_) repeatIfFailed(*block, *hasFailed);
    llvm::DominatorTree dominators(function_);
    llvm::PromoteMemToReg(flags, dominators);
  }

  static void redirect(llvm::LoadInst& load, llvm::AllocaInst& isBad) {
    llvm::IRBuilder<> builder(&load);
    llvm::Value* harmless = variableBehind(*load.getPointerOperand());
    if (!harmless) harmless = builder.CreateIntToPtr(builder.getInt64(dummyAddress), builder.getPtrTy());
    load.setOperand(
        0, builder.CreateSelect(builder.CreateLoad(builder.getInt1Ty(), &isBad), harmless, load.getPointerOperand()));
    load.dropUBImplyingAttrsAndUnknownMetadata({llvm::LLVMContext::MD_invariant_load});
  }

  void repeatIfFailed(llvm::BasicBlock& block, llvm::AllocaInst& hasFailed) {
    llvm::Instruction& end = *block.getTerminator();
    for (unsigned edge = 0; edge < end.getNumSuccessors(); ++edge) {
      llvm::BasicBlock* exit = end.getSuccessor(edge);
      if (llvm::is_contained(blocks_, exit)) continue;
      llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function_.getContext(), "", &function_));
      builder.SetCurrentDebugLocation(end.getDebugLoc());
      builder.CreateCondBr(builder.CreateLoad(builder.getInt1Ty(), &hasFailed), original_, exit);
      end.setSuccessor(edge, builder.GetInsertBlock());
      for (llvm::PHINode& phi : exit->phis())
        phi.setIncomingBlock(phi.getBasicBlockIndex(&block), builder.GetInsertBlock());
    }
  }

  const LoopPlan& plan_;
  llvm::Function& function_;
  llvm::BasicBlock* original_ = nullptr;  ///< The preheader of the original loop.
  llvm::SmallVector<llvm::BasicBlock*> blocks_;
  llvm::ValueToValueMapTy copies_;
};

}  // namespace

void hoistChecks(llvm::Function& function) {
  if (llvm::none_of(function, isFaultBlock)) return;
  runLlvmPasses(function, "loop-simplify,lcssa");
  std::vector<LoopPlan> plans;
  withAnalyses([&](llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      if (auto plan = LoopPlanner(*loop, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)).run())
        plans.push_back(*plan);
  });
  for (const LoopPlan& plan : plans) LoopCopier(plan).run();
  runLlvmPasses(function, "instsimplify");
}

}  // namespace rhizome::translator
