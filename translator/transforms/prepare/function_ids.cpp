// Finds the uses that take a function's address, and records who holds each.
#include "translator/transforms/prepare/function_ids.hpp"

#include "translator/analysis/vtables.hpp"
#include "translator/transforms/memory/statics.hpp"

namespace rhizome::translator {
namespace {

bool takesAddress(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) return !call->isCallee(&use);
  return !llvm::isa<llvm::Function, llvm::GlobalIFunc, llvm::BlockAddress>(user);
}

void recordAddressUse(llvm::User& user, NumberedFunction& numbered) {
  if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(&user)) {
    numbered.isPointedTo = true;
    numbered.takers.insert(instruction->getFunction());
  } else if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&user)) {
    numbered.isPointedTo |= !isVtable(*global);
  } else {
    for (llvm::User* outer : user.users()) recordAddressUse(*outer, numbered);
  }
}

}  // namespace

FunctionIds numberFunctions(llvm::Module& module, format::Catalog& catalog) {
  FunctionIds ids;
  llvm::IRBuilder<> constants(module.getContext());
  for (llvm::Function& function : module) {
    function.removeDeadConstantUsers();
    if (llvm::none_of(function.uses(), takesAddress)) continue;

    const std::uint64_t id = 2 * (ids.size() + 1);
    NumberedFunction& numbered = ids[id];
    numbered.function = &function;
    for (llvm::Use& use : function.uses())
      if (takesAddress(use)) recordAddressUse(*use.getUser(), numbered);
    function.replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(constants.getInt64(id), function.getType()),
                               takesAddress);

    if (!numbered.isPointedTo) continue;
    if (const format::SymbolId symbol = hostSymbolId(catalog, function); symbol != format::none)
      catalog.functions.push_back({symbol, id});
  }
  return ids;
}

}  // namespace rhizome::translator
