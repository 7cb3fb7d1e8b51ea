#include "translator/passes/faults.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/passes/fault_sites.hpp"
#include "translator/passes/waiting_loops.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

llvm::GlobalVariable* failedFlag(llvm::Module& module) {
  return itemVariable(module, "failed", llvm::Type::getInt32Ty(module.getContext()));
}

void returnIfFailed(llvm::CallBase& call) {
  llvm::Instruction& next = *call.getNextNode();
  if (llvm::isa<llvm::UnreachableInst>(next)) return returnInsteadOf(next);
  if (llvm::isa<llvm::ReturnInst>(next)) return;
  llvm::IRBuilder<> builder(&next);
  llvm::Value* failed =
      builder.CreateIsNotNull(builder.CreateLoad(builder.getInt32Ty(), failedFlag(*call.getModule())));
  returnInsteadOf(*llvm::SplitBlockAndInsertIfThen(failed, &next, true));
}

}  // namespace

void lowerFaults(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::Function* fault = module.getFunction(faultName);
  llvm::MapVector<llvm::Function*, llvm::SmallVector<llvm::ReturnInst*>> ends;
  for (llvm::Function* function : callersOf({fault})) ends[function] = instructionsIn<llvm::ReturnInst>(*function);

  for (llvm::Function* function : callersOf({fault})) {
    forgetPromises(*function);
    for (llvm::CallBase* call : callsOf(function)) returnIfFailed(*call);
  }
  for (llvm::CallBase* site : callsOf(fault)) {
    llvm::changeToUnreachable(site->getNextNode());
    llvm::Instruction& end = *site->getNextNode();
    llvm::IRBuilder<> builder(site);
    builder.CreateCall(&supportFunction(module, "support.recordFault"), llvm::SmallVector<llvm::Value*>(site->args()));
    if (site->getFunction() != &kernel) builder.CreateStore(builder.getInt32(1), failedFlag(module));
    site->eraseFromParent();
    returnInsteadOf(end);
  }
  for (const auto& [function, returns] : ends) keepFaultsInWaitingLoops(*function, returns);
}

}  // namespace rhizome::translator
