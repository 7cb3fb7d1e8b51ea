// Passes the position down the call chain as an extra parameter.
#include "translator/transforms/faults/fault_positions.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {

void propagateFaultPositions(llvm::Module& module, FaultSites& faults) {
  llvm::Function* fault = module.getFunction(faultName);
  const auto positionOf = [&](llvm::CallBase& call) { return faults.position(module, call.getDebugLoc()); };
  const auto takesPosition = [](const llvm::Function& function) {
    return isLibrary(function) && !function.use_empty();  // Nobody calls an entry, or a support function, yet.
  };

  llvm::Function* query = module.getFunction(callPositionName);
  FunctionSet carriers;
  for (llvm::Function* function : callersOf({fault, query}, takesPosition))
    carriers.insert(appendParameter(*function, llvm::Type::getInt32Ty(module.getContext()), "position", positionOf));

  for (llvm::Function* carrier : carriers) {
    llvm::Argument* position = carrier->getArg(carrier->arg_size() - 1);
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*carrier)) {
      llvm::Function* callee = call->getCalledFunction();
      if (callee == fault) call->setArgOperand(faultPositionOperand, position);
      if (carriers.contains(callee)) call->setArgOperand(call->arg_size() - 1, position);
    }
  }
  for (llvm::CallBase* call : callsOf(query)) {
    llvm::Function* caller = call->getFunction();
    call->replaceAllUsesWith(carriers.contains(caller) ? caller->getArg(caller->arg_size() - 1)
                                                       : static_cast<llvm::Value*>(positionOf(*call)));
    call->eraseFromParent();
  }
}

void propagateStackFaultPositions(llvm::Module& module, FaultSites& faults) {
  // Calls whose position operand may still be unknown, with the index of that operand.
  llvm::SmallVector<std::pair<llvm::CallBase*, unsigned>> pending;
  for (llvm::CallBase* site : callsOf(module.getFunction(faultName)))
    if (faults.isOfKind(*site, format::Reason::Kind::StackFull)) pending.emplace_back(site, faultPositionOperand);

  llvm::ConstantInt* unknown = faults.position(module, nullptr);
  const auto positionOf = [&](llvm::CallBase& call) { return faults.position(module, call.getDebugLoc()); };
  FunctionSet carriers;
  while (!pending.empty()) {
    const auto [call, operand] = pending.pop_back_val();
    llvm::Function* function = call->getFunction();
    if (call->getArgOperand(operand) != unknown || function->use_empty()) continue;
    if (!carriers.contains(function)) {
      function = appendParameter(*function, unknown->getType(), "position", positionOf);
      carriers.insert(function);
      for (llvm::CallBase* outer : callsOf(function)) pending.emplace_back(outer, outer->arg_size() - 1);
    }
    call->setArgOperand(operand, function->getArg(function->arg_size() - 1));
  }
}

}  // namespace rhizome::translator
