// Finds the item variables that are used other than by loading or storing the whole of them.
#include "translator/transforms/memory/item_variables.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

bool isWholeAccess(const llvm::Use& use, const llvm::GlobalVariable& variable) {
  llvm::User* user = use.getUser();
  const bool isAddress =
      llvm::isa<llvm::LoadInst>(user) || (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 1);
  return isAddress && llvm::getLoadStoreType(user) == variable.getValueType() &&
         !variable.getValueType()->isAggregateType();
}

void makeLocal(llvm::GlobalVariable& variable, llvm::Function& kernel) {
  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::GlobalVariable* address =
      itemVariable(*kernel.getParent(), variable.getName().str() + "Address", builder.getPtrTy());
  llvm::AllocaInst* local = builder.CreateAlloca(variable.getValueType(), nullptr, variable.getName());
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (!llvm::isa<llvm::UndefValue>(variable.getInitializer()))
    builder.CreateMemSet(local, builder.getInt8(0), *local->getAllocationSize(kernel.getDataLayout()),
                         local->getAlign());
  builder.CreateStore(local, address);

  llvm::convertUsersOfConstantsToInstructions({&variable});
  llvm::DenseMap<llvm::Function*, llvm::Value*> addresses{{&kernel, local}};
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    builder.SetInsertPoint(function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (!addresses.contains(function)) addresses[function] = builder.CreateLoad(builder.getPtrTy(), address);
    use.set(addresses[function]);
  }
  variable.eraseFromParent();
}

}  // namespace

void lowerItemVariables(llvm::Function& kernel) {
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(kernel.getParent()->globals())) {
    const auto isPlainUse = [&](const llvm::Use& use) { return isWholeAccess(use, variable); };
    if (variable.isThreadLocal() && !llvm::all_of(variable.uses(), isPlainUse)) makeLocal(variable, kernel);
  }
}

}  // namespace rhizome::translator
