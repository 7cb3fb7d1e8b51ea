#include "translator/passes/meeting.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/passes/leaving_flags.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

class Meeting {
 public:
  explicit Meeting(llvm::Function& kernel)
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
    for (llvm::ReturnInst* end : returns) llvm::ReplaceInstWithInst(end, llvm::BranchInst::Create(leave_));
    builder_.SetInsertPoint(leave_);
    flags_->raise(builder_, turn_);
    builder_.CreateBr(meet_);
    next_->addIncoming(builder_.getInt32(0), leave_);
    addVote(faults);
    runLlvmPasses(kernel_, "mem2reg");
  }

 private:
  llvm::BasicBlock* newBlock() { return llvm::BasicBlock::Create(kernel_.getContext(), "", &kernel_); }

  void addLoop(llvm::BasicBlock& entry, llvm::BasicBlock& start) {
    llvm::BasicBlock* header = newBlock();
    leave_ = newBlock();
    meet_ = newBlock();

    entry.getTerminator()->setSuccessor(0, header);
    llvm::Instruction& enter = *entry.getTerminator();
    flags_.emplace(enter);
    llvm::BasicBlock* ready = enter.getParent();

    builder_.SetInsertPoint(header);
    step_ = builder_.CreatePHI(builder_.getInt32Ty(), 2, "resumeAt");
    turn_ = builder_.CreatePHI(builder_.getInt32Ty(), 2, "turn");
    for (llvm::PHINode* counter : {step_, turn_}) counter->addIncoming(builder_.getInt32(0), ready);
    resume_ = builder_.CreateSwitch(step_, &start);
    next_ = llvm::PHINode::Create(builder_.getInt32Ty(), 0, "waitingAt", meet_);
  }

  void pauseAt(llvm::CallBase& barrier) {
    llvm::BasicBlock* before = barrier.getParent();
    llvm::ConstantInt* number = builder_.getInt32(resume_->getNumCases() + 1);
    resume_->addCase(number, before->getSingleSuccessor());
    before->getTerminator()->setSuccessor(0, meet_);
    next_->addIncoming(number, before);
    positions_.push_back(barrier.getDebugLoc());
    barrier.eraseFromParent();
  }

  /// An item that still waits when another has left reports that, unless the other has reported a fault.
  void addVote(FaultSites& faults) {
    llvm::BasicBlock* end = newBlock();
    builder_.SetInsertPoint(meet_);
    builder_.CreateCall(&barrier_);
    llvm::Value* anyLeft = flags_->isRaised(builder_, turn_);
    step_->addIncoming(next_, meet_);
    turn_->addIncoming(builder_.CreateXor(turn_, 1), meet_);
    builder_.CreateCondBr(anyLeft, end, step_->getParent());

    builder_.SetInsertPoint(end);
    llvm::Instruction* done = builder_.CreateRetVoid();
    builder_.SetInsertPoint(done);
    builder_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(builder_.CreateIsNotNull(next_), done, false));
    llvm::Value* position = faults.position(module_, positions_.front());
    for (unsigned index = 1; index < positions_.size(); ++index)
      position = builder_.CreateSelect(builder_.CreateICmpEQ(next_, builder_.getInt32(index + 1)),
                                       faults.position(module_, positions_[index]), position);
    faults.record(builder_, because("only part of a work-group reached a barrier"), position);
  }

  llvm::Function& kernel_;
  llvm::Module& module_;
  llvm::Function& barrier_;
  llvm::IRBuilder<> builder_;
  std::optional<LeavingFlags> flags_;
  llvm::BasicBlock* leave_ = nullptr;
  llvm::BasicBlock* meet_ = nullptr;
  llvm::PHINode* step_ = nullptr;  ///< 0 for the start, or else the number of a barrier.
  llvm::PHINode* next_ = nullptr;  ///< 0 for the end, or likewise.
  llvm::PHINode* turn_ = nullptr;
  llvm::SwitchInst* resume_ = nullptr;
  llvm::SmallVector<llvm::DebugLoc> positions_;  ///< Of the barriers.
};

}  // namespace

void meetAtOneBarrier(llvm::Function& kernel, FaultSites& faults) { Meeting(kernel).build(faults); }

}  // namespace rhizome::translator
