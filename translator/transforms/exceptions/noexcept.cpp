// Finds the calls whose landing pad ends in `std::terminate`, and follows them down to each `throw`.
#include "translator/transforms/exceptions/noexcept.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/exceptions/unwinding.hpp"

namespace rhizome::translator {
namespace {

/// The call that ends the program if `call` throws, after any clean-ups and rethrowing; null if there is none.
llvm::CallBase* terminationAfter(llvm::InvokeInst& call) {
  llvm::SetVector<llvm::BasicBlock*> blocks;
  blocks.insert(call.getUnwindDest());
  for (std::size_t next = 0; next < blocks.size(); ++next) {
    llvm::BasicBlock* block = blocks[next];
    for (llvm::Instruction& instruction : *block)
      if (auto* last = llvm::dyn_cast<llvm::CallBase>(&instruction);
          last && calleeName(*last) == clang_names::terminateCall)
        return last;
    if (const auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(block->getTerminator()))
      blocks.insert(calleeName(*invoke) == "__cxa_rethrow" ? invoke->getUnwindDest() : invoke->getNormalDest());
    else
      blocks.insert(llvm::succ_begin(block), llvm::succ_end(block));
  }
  return nullptr;
}

class ForbiddenThrows {
 public:
  ForbiddenThrows(llvm::Function& unwind, FaultSites& faults)
      : faults_(faults),
        throwers_(callersOf({&unwind}, [](const llvm::Function& function) { return !function.doesNotThrow(); })) {
    throwers_.insert(&unwind);
  }

  void run() {
    for (llvm::Function* thrower : throwers_)
      for (llvm::CallBase* call : callsOf(thrower))
        if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call))
          if (llvm::CallBase* end = terminationAfter(*invoke))
            pending_.emplace_back(call, end->getArgOperand(end->arg_size() - 1));

    while (!pending_.empty()) {
      const auto [call, position] = pending_.pop_back_val();
      if (call) forbid(*llvm::cast<llvm::CallBase>(call), position);
    }
  }

 private:
  void forbid(llvm::CallBase& call, llvm::Value* position) {
    llvm::Function& callee = *call.getCalledFunction();
    if (callee.isDeclaration() || (isLibrary(callee) && callee.doesNotReturn())) {
      faults_.replace(call, faultReason("std::terminate was called"))->setArgOperand(faultPositionOperand, position);
    } else {
      llvm::SmallVector<llvm::Value*> arguments(call.args());
      arguments.push_back(position);
      redirectCall(call, faultingCopyOf(callee, position->getType()), arguments);
    }
  }

  /// The copy has one more parameter, the position of the function that forbids exceptions.
  llvm::Function& faultingCopyOf(llvm::Function& thrower, llvm::Type* positionType) {
    llvm::Function*& copy = copies_[&thrower];
    if (copy) return *copy;
    llvm::ValueToValueMapTy mapping;
    copy = appendParameter(*llvm::CloneFunction(&thrower, mapping), positionType, "position",
                           [](llvm::CallBase&) { return nullptr; });  // Nothing calls it yet.
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*copy))
      if (throwers_.contains(call->getCalledFunction()))
        pending_.emplace_back(call, copy->getArg(copy->arg_size() - 1));
    return *copy;
  }

  FaultSites& faults_;
  FunctionSet throwers_;
  llvm::DenseMap<llvm::Function*, llvm::Function*> copies_;
  /// Calls that may not throw, each with the position to report. A fault erases the calls that follow it.
  llvm::SmallVector<std::pair<llvm::WeakVH, llvm::Value*>> pending_;
};

}  // namespace

void faultAtForbiddenThrows(llvm::Module& module, FaultSites& faults) {
  if (llvm::Function* unwind = module.getFunction(unwindName)) ForbiddenThrows(*unwind, faults).run();
}

}  // namespace rhizome::translator
