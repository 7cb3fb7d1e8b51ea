// Replaces the calls, and repeats for each caller that then returns a constant.
#include "translator/transforms/prepare/on_device.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {
namespace {

/// What `function` returns, if that is a constant and it does nothing else.
llvm::Constant* constantResult(llvm::Function& function) {
  if (!function.getReturnType()->isIntegerTy() || function.size() != 1) return nullptr;
  runLlvmPasses(function, "sroa,instsimplify");
  auto* exit = llvm::dyn_cast<llvm::ReturnInst>(&function.getEntryBlock().front());
  return exit ? llvm::dyn_cast<llvm::ConstantInt>(exit->getReturnValue()) : nullptr;
}

void foldCalls(llvm::Function* function, llvm::Constant* result) {
  FunctionSet callers;
  for (llvm::CallBase* call : callsOf(function)) {
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(call)) call = llvm::changeToCall(invoke);
    callers.insert(call->getFunction());
    call->replaceAllUsesWith(result);
    call->eraseFromParent();
  }
  for (llvm::Function* caller : callers)
    if (llvm::Constant* callerResult = constantResult(*caller)) foldCalls(caller, callerResult);
}

}  // namespace

void foldOnDevice(llvm::Module& module) {
  foldCalls(module.getFunction("_ZN7rhizome8onDeviceEv"), llvm::ConstantInt::getTrue(module.getContext()));
}

}  // namespace rhizome::translator
