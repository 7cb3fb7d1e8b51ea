// The flags are a shared array of two integers, which the group's first work-item clears.
#include "translator/transforms/barriers/exit_flags.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {

ExitFlags::ExitFlags(llvm::Instruction& start) {
  llvm::Module& module = *start.getModule();
  llvm::IRBuilder<> builder(&start);
  llvm::Type* type = llvm::ArrayType::get(builder.getInt32Ty(), 2);
  flags_ = new llvm::GlobalVariable(module, type, false, llvm::GlobalValue::ExternalLinkage,
                                    llvm::PoisonValue::get(type), "exitFlags");
  flags_->addAttribute(sharedAttribute);
  llvm::Value* isFirst = builder.CreateCall(&supportFunction(module, "support.isFirstInGroup"));
  builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isFirst, &start, false));
  for (unsigned index = 0; index < 2; ++index)
    builder.CreateStore(builder.getInt32(0), builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), flags_, index));
  builder.SetInsertPoint(&start);
  builder.CreateCall(module.getFunction(barrierName));
}

void ExitFlags::raise(llvm::IRBuilderBase& builder, llvm::Value* parity) const {
  builder.CreateStore(builder.getInt32(1), builder.CreateInBoundsGEP(builder.getInt32Ty(), flags_, parity))
      ->setAtomic(llvm::AtomicOrdering::Monotonic);
}

llvm::Value* ExitFlags::isRaised(llvm::IRBuilderBase& builder, llvm::Value* parity) const {
  return builder.CreateIsNotNull(
      builder.CreateLoad(builder.getInt32Ty(), builder.CreateInBoundsGEP(builder.getInt32Ty(), flags_, parity)));
}

}  // namespace rhizome::translator
