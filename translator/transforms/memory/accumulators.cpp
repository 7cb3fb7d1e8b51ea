// A term is a value that goes into its function's result exactly once, whichever path follows. It can therefore go into
// the total as soon as it is computed, and the operation's identity can take its place.
#include "translator/transforms/memory/accumulators.hpp"

#include "translator/analysis/liveness.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/recursion.hpp"
#include "translator/transforms/memory/tail_calls.hpp"

namespace rhizome::translator {
namespace {

using Terms = llvm::SetVector<llvm::Instruction*>;

bool isCombination(const llvm::Instruction& value) {
  return llvm::isa<llvm::MinMaxIntrinsic>(value) || (llvm::isa<llvm::BinaryOperator>(value) && value.isAssociative());
}

bool areSameOperation(const llvm::Instruction& left, const llvm::Instruction& right) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&left);
  return left.getOpcode() == right.getOpcode() &&
         (!call || call->getCalledFunction() == llvm::cast<llvm::CallInst>(right).getCalledFunction());
}

/// Whether each path from `value` that does not end in a fault uses it exactly once.
bool isUsedOnce(llvm::Instruction& value, const LiveValues& live) {
  const auto isLiveInto = [&](llvm::BasicBlock* block) { return llvm::is_contained(live.at(block), &value); };
  return llvm::all_of(*value.getFunction(), [&](llvm::BasicBlock& block) {
    if (&block != value.getParent() && !isLiveInto(&block)) return true;
    const auto usesWhere = [&](auto isThere) { return llvm::count_if(value.uses(), isThere); };
    const auto inBlock = usesWhere([&](const llvm::Use& use) {
      const auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      return !llvm::isa<llvm::PHINode>(user) && user->getParent() == &block;
    });
    if (llvm::isa<llvm::ReturnInst>(block.getTerminator())) return inBlock == 1;
    return llvm::all_of(llvm::successors(&block), [&](llvm::BasicBlock* next) {
      const auto onEdge = usesWhere([&](const llvm::Use& use) {
        const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
        return phi && phi->getParent() == next && phi->getIncomingBlock(use) == &block;
      });
      return inBlock + onEdge + isLiveInto(next) == 1 || llvm::isa<llvm::UnreachableInst>(next->getTerminator());
    });
  });
}

class AccumulatorThreader {
 public:
  explicit AccumulatorThreader(Cycle cycle) : cycle_(std::move(cycle)), type_(cycle_.front()->getReturnType()) {}

  void run() {
    const auto isSuitable = [&](llvm::Function* function) {
      return function->getReturnType() == type_ && function->hasLocalLinkage() && !function->hasAddressTaken();
    };
    if (!type_->isIntegerTy() || !llvm::all_of(cycle_, isSuitable)) return;
    std::vector<Terms> terms;
    for (llvm::Function* function : cycle_) terms.push_back(termsOf(*function));
    const auto isCall = [&](llvm::Instruction* term) { return isRecursiveCall(*term); };
    if (!operation_ || llvm::none_of(terms, [&](const Terms& own) { return llvm::any_of(own, isCall); })) return;

    const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(operation_);
    identity_ = extreme ? llvm::ConstantExpr::getIntrinsicIdentity(extreme->getIntrinsicID(), type_)
                        : llvm::ConstantExpr::getBinOpIdentity(operation_->getOpcode(), type_);
    for (const auto& [function, own] : llvm::zip(cycle_, terms)) accumulate(*function, own);
    for (llvm::Function*& function : cycle_) {
      dropInferredAttributes(*function);
      function = appendParameter(*function, type_, "total", [&](llvm::CallBase& call) {
        llvm::Value* total = totalsBefore_.lookup(&call);
        totalsBefore_.erase(&call);
        return total ? total : identity_;
      });
    }
    for (const auto& [function, start] : llvm::zip(cycle_, starts_))
      start->setOperand(0, function->getArg(function->arg_size() - 1));
    for (llvm::Function* function : cycle_) runLlvmPasses(*function, "mem2reg,instsimplify,dce");
  }

 private:
  bool isRecursiveCall(const llvm::Instruction& value) const {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&value);
    return call && llvm::is_contained(cycle_, call->getCalledFunction());
  }

  /// Phis, combinations and recursive calls. The first combination that is met decides the operation.
  Terms termsOf(llvm::Function& function) {
    Terms terms;
    const auto consider = [&](llvm::Value* value) {
      auto* term = llvm::dyn_cast<llvm::Instruction>(value);
      if (!term || term->getType() != type_) return;
      if (!operation_ && isCombination(*term)) operation_ = term;
      if (llvm::isa<llvm::PHINode>(term) || isRecursiveCall(*term) ||
          (operation_ && areSameOperation(*operation_, *term)))
        terms.insert(term);
    };
    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function)) consider(exit->getReturnValue());
    for (std::size_t next = 0; next < terms.size();)
      if (llvm::Instruction* term = terms[next++]; !isRecursiveCall(*term))
        llvm::for_each(term->operand_values(), consider);

    const LiveValues live = liveInto(function, llvm::to_vector(llvm::make_pointer_range(function)));
    terms.remove_if([&](llvm::Instruction* term) { return !isUsedOnce(*term, live); });
    const auto passesOn = [&](llvm::User* user) {
      auto* next = llvm::cast<llvm::Instruction>(user);
      return llvm::isa<llvm::ReturnInst>(next) || (terms.contains(next) && !isRecursiveCall(*next));
    };
    const auto hasOtherUse = [&](llvm::Instruction* term) { return !llvm::all_of(term->users(), passesOn); };
    for (auto other = llvm::find_if(terms, hasOtherUse); other != terms.end();
         other = llvm::find_if(terms, hasOtherUse))
      terms.erase(other);
    return terms;
  }

  void accumulate(llvm::Function& function, const Terms& terms) {
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    llvm::AllocaInst* total = builder.CreateAlloca(type_, nullptr, "total");
    starts_.push_back(builder.CreateStore(identity_, total));
    for (llvm::Instruction* term : terms) term->replaceAllUsesWith(identity_);

    const auto add = [&](llvm::Value* value, llvm::Instruction* next) {
      if (value == identity_) return;
      builder.SetInsertPoint(next);
      llvm::Instruction* combined = operation_->clone();
      combined->dropPoisonGeneratingAnnotations();
      combined->dropUnknownNonDebugMetadata();
      combined->setOperand(0, builder.CreateLoad(type_, total));
      combined->setOperand(1, value);
      combined->setDebugLoc(next->getDebugLoc());
      builder.CreateStore(builder.Insert(combined, "total"), total);
    };
    const llvm::DominatorTree dominators(function);
    for (llvm::Instruction* term : terms) {
      if (llvm::isa<llvm::PHINode>(term)) add(term, &*term->getParent()->getFirstInsertionPt());
      if (!isCombination(*term)) continue;
      const auto call = std::find_if(term->getParent()->begin(), term->getIterator(),
                                     [&](const llvm::Instruction& each) { return isRecursiveCall(each); });
      for (llvm::Value* operand : {term->getOperand(0), term->getOperand(1)}) {
        llvm::Value* early =
            &*call == term ? nullptr : computeBefore(*operand, llvm::cast<llvm::CallBase>(*call), dominators);
        add(early ? early : operand, early ? &*call : term);
      }
    }
    for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function)) {
      add(exit->getReturnValue(), exit);
      builder.SetInsertPoint(exit);
      exit->setOperand(0, builder.CreateLoad(type_, total));
    }
    for (llvm::Instruction* term : terms) {
      if (!isRecursiveCall(*term)) continue;
      builder.SetInsertPoint(term);
      totalsBefore_[term] = builder.CreateLoad(type_, total);
      builder.SetInsertPoint(term->getNextNode());
      builder.CreateStore(term, total);
    }
  }

  Cycle cycle_;
  llvm::Type* type_;
  llvm::Instruction* operation_ = nullptr;  ///< One of the combinations.
  llvm::Constant* identity_ = nullptr;
  llvm::SmallVector<llvm::StoreInst*> starts_;  ///< Where each function is to take its new parameter for the total.
  llvm::DenseMap<llvm::Value*, llvm::Value*> totalsBefore_;
};

}  // namespace

void threadAccumulators(llvm::Module& module) {
  for (Cycle& cycle : recursiveCycles(module)) AccumulatorThreader(std::move(cycle)).run();
}

}  // namespace rhizome::translator
