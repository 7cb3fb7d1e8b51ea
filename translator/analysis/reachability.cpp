// Worklist searches over operands and uses.
#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

llvm::SmallVector<llvm::GlobalValue*> globalsNamedBy(llvm::User& user) {
  llvm::SmallVector<llvm::GlobalValue*> globals;
  llvm::SmallSetVector<llvm::User*, 8> holders;
  holders.insert(&user);
  for (std::size_t next = 0; next < holders.size(); ++next) {
    for (llvm::Value* operand : holders[next]->operand_values()) {
      if (auto* global = llvm::dyn_cast<llvm::GlobalValue>(operand))
        globals.push_back(global);
      else if (llvm::isa<llvm::ConstantExpr, llvm::ConstantAggregate>(operand))
        holders.insert(llvm::cast<llvm::User>(operand));
    }
  }
  return globals;
}

GlobalSet reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots, llvm::function_ref<void(llvm::Function&)> prepare) {
  GlobalSet reached(roots.begin(), roots.end());
  for (std::size_t next = 0; next < reached.size(); ++next) {
    llvm::GlobalValue* global = reached[next];
    if (auto* function = llvm::dyn_cast<llvm::Function>(global); function && !function->isDeclaration()) {
      if (prepare) prepare(*function);
      for (llvm::Instruction& instruction : llvm::instructions(*function))
        reached.set_union(globalsNamedBy(instruction));
    }
    reached.set_union(globalsNamedBy(*global));  // An initializer, or a function's personality.
  }
  return reached;
}

FunctionSet callersOf(llvm::ArrayRef<llvm::Function*> callees, llvm::function_ref<bool(const llvm::Function&)> admit) {
  FunctionSet callers;
  llvm::SmallVector<llvm::Function*> pending(callees);
  while (!pending.empty()) {
    for (llvm::CallBase* call : callsOf(pending.pop_back_val())) {
      llvm::Function* caller = call->getFunction();
      if ((!admit || admit(*caller)) && callers.insert(caller)) pending.push_back(caller);
    }
  }
  return callers;
}

llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Function* function) {
  llvm::SmallVector<llvm::CallBase*> calls;
  if (!function) return calls;
  for (llvm::Use& use : function->uses())
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser()); call && call->isCallee(&use)) calls.push_back(call);
  return calls;
}

llvm::StringRef calleeName(const llvm::CallBase& call) {
  const auto* callee = llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
  return callee ? callee->getName() : "";
}

}  // namespace rhizome::translator
