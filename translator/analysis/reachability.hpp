// Call graph queries: what a kernel can reach, and what can reach a given function.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

using GlobalSet = llvm::SetVector<llvm::GlobalValue*>;
using FunctionSet = llvm::SetVector<llvm::Function*>;

/// The functions and variables that `user` names, through any constant expressions.
llvm::SmallVector<llvm::GlobalValue*> globalsNamedBy(llvm::User& user);

/// `roots` and all that they name, transitively. `prepare` may rewrite each function before it is searched.
GlobalSet reachableFrom(llvm::ArrayRef<llvm::GlobalValue*> roots,
                        llvm::function_ref<void(llvm::Function&)> prepare = nullptr);

/// The functions that call one of `callees`, directly or not. The search passes only through those that `admit` takes.
FunctionSet callersOf(llvm::ArrayRef<llvm::Function*> callees,
                      llvm::function_ref<bool(const llvm::Function&)> admit = nullptr);

/// The direct calls of `function`, which may be null. They may be erased while the result is walked.
llvm::SmallVector<llvm::CallBase*> callsOf(llvm::Function* function);

/// The instructions of one class in `function`. They may be erased while the result is walked.
template <class Kind>
llvm::SmallVector<Kind*> instructionsIn(llvm::Function& function) {
  llvm::SmallVector<Kind*> found;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* match = llvm::dyn_cast<Kind>(&instruction)) found.push_back(match);
  return found;
}

/// The name of the function that `call` calls; empty if the call is indirect.
llvm::StringRef calleeName(const llvm::CallBase& call);

}  // namespace rhizome::translator
