#include "translator/passes/function_ids.hpp"

#include "translator/passes/statics.hpp"
#include "translator/passes/vtables.hpp"

namespace rhizome::translator {
namespace {

bool takesAddress(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) return !call->isCallee(&use);
  return !llvm::isa<llvm::Function, llvm::GlobalIFunc, llvm::BlockAddress>(user);
}

bool isPartOfVtables(const llvm::User* holder) {
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(holder)) return isVtable(*global);
  return llvm::isa<llvm::Constant>(holder) && llvm::all_of(holder->users(), isPartOfVtables);
}

}  // namespace

FunctionIds numberFunctions(llvm::Module& module, format::Catalog& catalog) {
  FunctionIds ids;
  for (llvm::Function& function : module) {
    function.removeDeadConstantUsers();
    if (llvm::none_of(function.uses(), takesAddress)) continue;
    const std::uint64_t id = 2 * (ids.size() + 1);
    ids[&function] = id;

    const auto makesPointer = [](const llvm::Use& use) { return takesAddress(use) && !isPartOfVtables(use.getUser()); };
    if (llvm::none_of(function.uses(), makesPointer)) continue;
    if (const format::SymbolId symbol = hostSymbolId(catalog, function); symbol != format::none)
      catalog.functions.push_back({symbol, id});
  }
  return ids;
}

void replaceFunctionAddresses(const FunctionIds& ids) {
  for (const auto& [function, id] : ids) {
    llvm::Constant* number = llvm::IRBuilder<>(function->getContext()).getInt64(id);
    function->replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(number, function->getType()), takesAddress);
  }
}

}  // namespace rhizome::translator
