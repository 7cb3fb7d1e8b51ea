// Turns the kernel into a state machine whose states are the barriers.
#include "translator/transforms/barriers/divergent_exit.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/barriers/exit_flags.hpp"

namespace rhizome::translator {
namespace {

class DivergentExitLowering {
 public:
  explicit DivergentExitLowering(llvm::Function& kernel)
      : kernel_(kernel),
        module_(*kernel.getParent()),
        barrier_(*module_.getFunction(barrierName)),
        builder_(kernel.getContext()) {}

  void build(FaultSites& faults) {
    // Values cross the new edges in memory, until SSA form is rebuilt.
    const llvm::SmallVector<llvm::CallBase*> barriers = callsOf(&barrier_);
    for (llvm::CallBase* barrier : barriers) llvm::SplitBlock(barrier->getParent(), barrier->getNextNode());
    llvm::BasicBlock& entry = kernel_.getEntryBlock();
    llvm::BasicBlock* start = llvm::SplitBlock(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
    runLlvmPasses(kernel_, "reg2mem");

    const llvm::SmallVector<llvm::ReturnInst*> returns = instructionsIn<llvm::ReturnInst>(kernel_);
    addLoop(entry, *start);
    for (llvm::CallBase* barrier : barriers) pauseAt(*barrier);
    for (llvm::ReturnInst* end : returns) llvm::ReplaceInstWithInst(end, llvm::BranchInst::Create(exitBlock_));
    builder_.SetInsertPoint(exitBlock_);
    flags_->raise(builder_, parity_);
    builder_.CreateBr(barrierBlock_);
    next_->addIncoming(builder_.getInt32(0), exitBlock_);
    addExitTest(faults);
    runLlvmPasses(kernel_, "mem2reg");
  }

 private:
  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(kernel_.getContext(), "", &kernel_); }

  void addLoop(llvm::BasicBlock& entry, llvm::BasicBlock& start) {
    llvm::BasicBlock* header = newBlock();
    exitBlock_ = newBlock();
    barrierBlock_ = newBlock();

    entry.getTerminator()->setSuccessor(0, header);
    llvm::Instruction& enter = *entry.getTerminator();
    flags_.emplace(enter);
    llvm::BasicBlock* ready = enter.getParent();

    builder_.SetInsertPoint(header);
    step_ = builder_.CreatePHI(builder_.getInt32Ty(), 2, "resumeAt");
    parity_ = builder_.CreatePHI(builder_.getInt32Ty(), 2, "parity");
    for (llvm::PHINode* counter : {step_, parity_}) counter->addIncoming(builder_.getInt32(0), ready);
    resume_ = builder_.CreateSwitch(step_, &start);
    next_ = llvm::PHINode::Create(builder_.getInt32Ty(), 0, "waitingAt", barrierBlock_);
  }

  void pauseAt(llvm::CallBase& barrier) {
    llvm::BasicBlock* before = barrier.getParent();
    llvm::ConstantInt* number = builder_.getInt32(resume_->getNumCases() + 1);
    resume_->addCase(number, before->getSingleSuccessor());
    before->getTerminator()->setSuccessor(0, barrierBlock_);
    next_->addIncoming(number, before);
    positions_.push_back(barrier.getDebugLoc());
    barrier.eraseFromParent();
  }

  /// After the barrier, all exit if any has. A work-item that was still waiting reports that as a fault, which is
  /// recorded only if no other came first.
  void addExitTest(FaultSites& faults) {
    llvm::BasicBlock* end = newBlock();
    builder_.SetInsertPoint(barrierBlock_);
    builder_.CreateCall(&barrier_);
    llvm::Value* anyLeft = flags_->isRaised(builder_, parity_);
    step_->addIncoming(next_, barrierBlock_);
    parity_->addIncoming(builder_.CreateXor(parity_, 1), barrierBlock_);
    builder_.CreateCondBr(anyLeft, end, step_->getParent());

    builder_.SetInsertPoint(end);
    llvm::Instruction* done = builder_.CreateRetVoid();
    builder_.SetInsertPoint(done);
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(next_), done, false));
    llvm::Value* position = faults.position(module_, positions_.front());
    for (unsigned index = 1; index < positions_.size(); ++index)
      position = builder_.CreateSelect(builder_.CreateICmpEQ(next_, builder_.getInt32(index + 1)),
                                       faults.position(module_, positions_[index]), position);
    faults.record(builder_, faultReason("only part of a work-group reached a barrier"), position);
  }

  llvm::Function& kernel_;
  llvm::Module& module_;
  llvm::Function& barrier_;
  llvm::IRBuilder<> builder_;
  std::optional<ExitFlags> flags_;
  llvm::BasicBlock* exitBlock_ = nullptr;
  llvm::BasicBlock* barrierBlock_ = nullptr;
  llvm::PHINode* step_ = nullptr;  ///< 0 for the start, or else the number of a barrier.
  llvm::PHINode* next_ = nullptr;  ///< 0 for the end, or else the number of a barrier.
  llvm::PHINode* parity_ = nullptr;
  llvm::SwitchInst* resume_ = nullptr;
  llvm::SmallVector<llvm::DebugLoc> positions_;  ///< Of the barriers.
};

}  // namespace

void lowerDivergentExits(llvm::Function& kernel, FaultSites& faults) { DivergentExitLowering(kernel).build(faults); }

}  // namespace rhizome::translator
