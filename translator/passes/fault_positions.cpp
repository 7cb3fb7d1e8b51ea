#include "translator/passes/fault_positions.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {

void passFaultPositions(llvm::Module& module, FaultSites& faults) {
  llvm::Function* fault = module.getFunction(faultName);
  const auto positionOf = [&](llvm::CallBase& call) { return faults.position(module, call.getDebugLoc()); };
  const auto takesPosition = [](const llvm::Function& function) {
    return isLibrary(function) && !function.use_empty();  // Nobody calls an entry, or a support function, yet.
  };

  FunctionSet carriers;
  for (llvm::Function* function : callersOf({fault}, takesPosition))
    carriers.insert(appendParameter(*function, llvm::Type::getInt32Ty(module.getContext()), "position", positionOf));

  for (llvm::Function* carrier : carriers) {
    llvm::Argument* position = carrier->getArg(carrier->arg_size() - 1);
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*carrier)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == fault) call->setArgOperand(faultPositionOperand, position);
      if (carriers.contains(callee)) call->setArgOperand(call->arg_size() - 1, position);
    }
  }
}

}  // namespace rhizome::translator
