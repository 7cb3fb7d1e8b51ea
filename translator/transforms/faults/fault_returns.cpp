// Each call of a function that may fault is followed by a test of the work-item's `failed` flag.
#include "translator/transforms/faults/fault_returns.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/fault_sites.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/barriers/spin_loops.hpp"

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
  for (llvm::Function& function : module)
    if (!instructionsIn<llvm::InvokeInst>(function).empty()) throw InternalError("exceptions have not been lowered");
  llvm::Function* fault = module.getFunction(faultName);
  llvm::MapVector<llvm::Function*, llvm::SmallVector<llvm::ReturnInst*>> ends;
  for (llvm::Function* function : callersOf({fault})) ends[function] = instructionsIn<llvm::ReturnInst>(*function);

  for (llvm::Function* function : callersOf({fault})) {
    dropInferredAttributes(*function);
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
  for (const auto& [function, returns] : ends) keepFaultsInSpinLoops(*function, returns);
}

}  // namespace rhizome::translator
