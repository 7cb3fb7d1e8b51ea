// Finds group code by walking up the call graph from barriers and shared variables.
#include "translator/transforms/barriers/convergence.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

FunctionSet groupFunctions(llvm::Module& module) {
  FunctionSet direct;
  for (llvm::CallBase* call : callsOf(module.getFunction(barrierName))) direct.insert(call->getFunction());
  for (llvm::GlobalVariable* variable : sharedVariables(module)) {
    llvm::convertUsersOfConstantsToInstructions({variable});
    for (llvm::User* user : variable->users())
      if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user)) direct.insert(instruction->getFunction());
  }
  FunctionSet all = callersOf(direct.getArrayRef());
  all.set_union(direct);
  return all;
}

}  // namespace

void markConvergent(llvm::Module& module) {
  llvm::Function* barrier = module.getFunction(barrierName);
  if (barrier) barrier->setConvergent();
  for (llvm::Function* function : callersOf({barrier})) function->setConvergent();
  for (llvm::Function* function : groupFunctions(module)) {
    function->removeFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void inlineGroupCode(llvm::Function& kernel) {
  const FunctionSet groupCode = groupFunctions(*kernel.getParent());
  for (auto pending = instructionsIn<llvm::CallBase>(kernel); !pending.empty();) {
    llvm::CallBase& call = *pending.pop_back_val();
    if (!groupCode.contains(call.getCalledFunction())) continue;
    llvm::InlineFunctionInfo inlined;
    if (const llvm::InlineResult result = llvm::InlineFunction(call, inlined, false, nullptr, false);
        !result.isSuccess())
      throw InternalError(std::string("a function with a barrier cannot be inlined: ") + result.getFailureReason());
    pending.append(inlined.InlinedCallSites);
  }
  for (llvm::Function* function : groupCode)
    if (function != &kernel) function->deleteBody();
}

llvm::SmallVector<llvm::GlobalVariable*> sharedVariables(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalVariable*> shared;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasAttribute(sharedAttribute)) shared.push_back(&variable);
  return shared;
}

}  // namespace rhizome::translator
