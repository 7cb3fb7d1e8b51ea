// Runs LLVM's coroutine passes early.
#include "translator/transforms/prepare/coroutines.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/llvm_passes.hpp"

namespace rhizome::translator {

void splitCoroutines(llvm::Module& module) {
  const auto isForCoroutines = [](const llvm::Function& function) {
    return function.getName().starts_with("llvm.coro.");
  };
  if (llvm::none_of(module, isForCoroutines)) return;
  runLlvmPasses(module, "coro-early,cgscc(coro-split),coro-cleanup");
  // LLVM gives the new functions a calling convention of their own, but indirect calls assume C's.
  for (llvm::Function& function : module) {
    function.setCallingConv(llvm::CallingConv::C);
    for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(function))
      call->setTailCallKind(llvm::CallInst::TCK_None);
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) call->setCallingConv(llvm::CallingConv::C);
  }
}

}  // namespace rhizome::translator
