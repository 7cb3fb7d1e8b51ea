// Turns `invoke` into a call and a branch, a landing pad into a search for the handler, and `resume` into a return.
#include "translator/transforms/exceptions/unwinding.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

class Unwinder {
 public:
  explicit Unwinder(llvm::Module& module) : module_(module), builder_(module.getContext()) {
    llvm::Function* unwind = module.getFunction(unwindName);
    throwers_ = callersOf({unwind}, [](const llvm::Function& function) { return !function.doesNotThrow(); });
    if (unwind) throwers_.insert(unwind);
  }

  void run() {
    for (llvm::Function* thrower : throwers_) dropInferredAttributes(*thrower);
    for (llvm::Function& function : module_) {
      if (function.isDeclaration()) continue;
      for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) lowerCall(*call);
      for (llvm::LandingPadInst* pad : instructionsIn<llvm::LandingPadInst>(function)) lowerLandingPad(*pad);
      for (llvm::ResumeInst* resume : instructionsIn<llvm::ResumeInst>(function)) lowerResume(*resume);
      function.setPersonalityFn(nullptr);
      llvm::removeUnreachableBlocks(function);
    }
  }

 private:
  llvm::GlobalVariable* inFlight() { return itemVariable(module_, "thrown", builder_.getPtrTy()); }

  /// The number that a landing pad yields for a handler of `type`. 0 means that no handler matches.
  llvm::Value* selectorOf(llvm::Value* type) {
    return builder_.getInt32(selectors_.try_emplace(type, selectors_.size() + 1).first->second);
  }

  void lowerCall(llvm::CallBase& original) {
    if (original.getIntrinsicID() == llvm::Intrinsic::eh_typeid_for) {
      original.replaceAllUsesWith(selectorOf(original.getArgOperand(0)));
      original.eraseFromParent();
      return;
    }
    const bool mayThrow = throwers_.contains(original.getCalledFunction());
    llvm::CallBase* call = &original;
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) {
      call = llvm::createCallMatchingInvoke(invoke);
      call->insertBefore(invoke);
      call->takeName(invoke);
      builder_.SetInsertPoint(invoke);
      builder_.CreateCondBr(mayThrow ? hasThrown(*call) : builder_.getFalse(), invoke->getUnwindDest(),
                            invoke->getNormalDest());
      invoke->replaceAllUsesWith(call);
      invoke->eraseFromParent();
    } else if (mayThrow && !call->doesNotThrow()) {
      llvm::Instruction* next = call->getNextNode();
      builder_.SetInsertPoint(next);
      returnInsteadOf(*llvm::SplitBlockAndInsertIfThen(hasThrown(*call), next, true));
    }
    if (calleeName(*call) != unwindName) return;
    llvm::IRBuilder<>(call).CreateStore(call->getArgOperand(0), inFlight());
    call->eraseFromParent();
  }

  llvm::Value* hasThrown(const llvm::CallBase& call) {
    if (calleeName(call) == unwindName) return builder_.getTrue();
    return builder_.CreateIsNotNull(builder_.CreateLoad(builder_.getPtrTy(), inFlight()));
  }

  /// Clears the pending exception, so that destructors and handlers can make calls, and picks its handler.
  void lowerLandingPad(llvm::LandingPadInst& pad) {
    builder_.SetInsertPoint(&pad);
    llvm::Value* exception = builder_.CreateLoad(builder_.getPtrTy(), inFlight(), "exception");
    builder_.CreateStore(llvm::ConstantPointerNull::get(builder_.getPtrTy()), inFlight());

    // The first matching clause wins. It is tested last, because each match overwrites the adjusted object pointer.
    llvm::Value* selector = builder_.getInt32(0);
    for (unsigned clause = pad.getNumClauses(); clause-- > 0;) {
      llvm::Constant* type = pad.getClause(clause);
      if (!pad.isCatch(clause) || type->isNullValue()) continue;  // Clang's code falls through to `catch (...)`.
      llvm::Value* matches = builder_.CreateCall(&supportFunction(module_, "support.catches"), {type, exception});
      selector = builder_.CreateSelect(matches, selectorOf(type), selector);
    }
    llvm::Value* both = builder_.CreateInsertValue(llvm::PoisonValue::get(pad.getType()), exception, 0);
    pad.replaceAllUsesWith(builder_.CreateInsertValue(both, selector, 1));
    pad.eraseFromParent();
  }

  void lowerResume(llvm::ResumeInst& resume) {
    builder_.SetInsertPoint(&resume);
    builder_.CreateStore(builder_.CreateExtractValue(resume.getValue(), 0), inFlight());
    returnInsteadOf(resume);
  }

  llvm::Module& module_;
  llvm::IRBuilder<> builder_;
  FunctionSet throwers_;
  llvm::DenseMap<llvm::Value*, unsigned> selectors_;
};

}  // namespace

void lowerExceptions(llvm::Module& module) { Unwinder(module).run(); }

}  // namespace rhizome::translator
