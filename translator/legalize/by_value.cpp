// Each caller copies the argument into a new local, and passes that local's address.
#include "translator/legalize/by_value.hpp"

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {
namespace {

void passCopy(llvm::CallBase& call, unsigned index) {
  const llvm::DataLayout& layout = call.getDataLayout();
  llvm::Type* type = call.getParamByValType(index);
  llvm::IRBuilder<> builder(&*call.getFunction()->getEntryBlock().begin());
  llvm::AllocaInst* copy = builder.CreateAlloca(type, nullptr, "copy");
  copy->setAlignment(std::max(copy->getAlign(), call.getParamAlign(index).valueOrOne()));

  builder.SetInsertPoint(&call);
  builder.CreateMemCpy(copy, copy->getAlign(), call.getArgOperand(index), call.getParamAlign(index),
                       layout.getTypeAllocSize(type));
  call.setArgOperand(index, copy);
  call.removeParamAttr(index, llvm::Attribute::ByVal);
  if (auto* plain = llvm::dyn_cast<llvm::CallInst>(&call)) plain->setTailCall(false);
}

}  // namespace

void copyByValueArguments(llvm::Module& module) {
  for (llvm::Function& function : module)
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function))
      for (unsigned index = 0; index < call->arg_size(); ++index)
        if (call->isByValArgument(index)) passCopy(*call, index);

  for (llvm::Function& function : module) {
    for (llvm::Argument& parameter : function.args()) {
      if (!parameter.hasByValAttr()) continue;
      parameter.removeAttr(llvm::Attribute::ByVal);
      // The function's writes to its copy are now writes through its argument.
      function.setMemoryEffects(function.getMemoryEffects() | llvm::MemoryEffects::argMemOnly());
    }
  }
}

}  // namespace rhizome::translator
