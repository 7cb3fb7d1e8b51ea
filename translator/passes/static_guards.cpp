#include "translator/passes/static_guards.hpp"

#include "translator/support/conventions.hpp"

namespace rhizome::translator {

void widenGuardLoads(llvm::Module& module) {
  for (llvm::GlobalVariable& guard : module.globals()) {
    if (!guard.getName().starts_with(guardPrefix)) continue;
    for (llvm::User* user : llvm::to_vector(guard.users())) {
      auto* byte = llvm::dyn_cast<llvm::LoadInst>(user);
      if (!byte || !byte->isAtomic()) continue;
      llvm::IRBuilder<> builder(byte);
      llvm::LoadInst* word = builder.CreateAlignedLoad(builder.getInt32Ty(), &guard, byte->getAlign(), "guard");
      word->setAtomic(byte->getOrdering());
      byte->replaceAllUsesWith(builder.CreateTrunc(word, byte->getType()));
      byte->eraseFromParent();
    }
  }
}

}  // namespace rhizome::translator
