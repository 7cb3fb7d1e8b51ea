#include "translator/passes/cooperation.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"

namespace rhizome::translator {
namespace {

FunctionSet cooperativeFunctions(llvm::Module& module) {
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

void markCooperativeCode(llvm::Module& module) {
  llvm::Function* barrier = module.getFunction(barrierName);
  if (barrier) barrier->setConvergent();
  for (llvm::Function* function : callersOf({barrier})) function->setConvergent();
  for (llvm::Function* function : cooperativeFunctions(module)) {
    function->removeFnAttr(llvm::Attribute::NoInline);
    function->addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void inlineCooperativeCode(llvm::Function& kernel) {
  const FunctionSet cooperative = cooperativeFunctions(*kernel.getParent());
  for (auto pending = instructionsIn<llvm::CallBase>(kernel); !pending.empty();) {
    llvm::CallBase& call = *pending.pop_back_val();
    if (!cooperative.contains(call.getCalledFunction())) continue;
    llvm::InlineFunctionInfo inlined;
    if (const llvm::InlineResult result = llvm::InlineFunction(call, inlined, false, nullptr, false);
        !result.isSuccess())
      throw InternalError(std::string("a function with a barrier cannot be inlined: ") + result.getFailureReason());
    pending.append(inlined.InlinedCallSites);
  }
  for (llvm::Function* function : cooperative)
    if (function != &kernel) function->deleteBody();
}

llvm::SmallVector<llvm::GlobalVariable*> sharedVariables(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalVariable*> shared;
  for (llvm::GlobalVariable& variable : module.globals())
    if (variable.hasAttribute(sharedAttribute)) shared.push_back(&variable);
  return shared;
}

}  // namespace rhizome::translator
