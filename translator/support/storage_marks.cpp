// A storage mark is a call of `llvm.ptr.annotation`, which returns its first operand unchanged.
#include "translator/support/storage_marks.hpp"

#include "translator/support/conventions.hpp"

namespace rhizome::translator {

unsigned storageMarkOf(const llvm::Value& value) {
  const auto* mark = llvm::dyn_cast<llvm::IntrinsicInst>(&value);
  llvm::StringRef text;
  if (!mark || mark->getIntrinsicID() != llvm::Intrinsic::ptr_annotation ||
      !llvm::getConstantStringInfo(mark->getArgOperand(1), text) || text != storageMarkText)
    return 0;
  return llvm::cast<llvm::ConstantInt>(mark->getArgOperand(3))->getZExtValue();
}

void eraseStorageMarks(llvm::Module& module) {
  llvm::Function* annotate = module.getFunction(fieldMarkFunction);
  if (!annotate) return;
  for (llvm::User* mark : llvm::make_early_inc_range(annotate->users())) {
    if (storageMarkOf(*mark) == 0) continue;
    mark->replaceAllUsesWith(mark->getOperand(0));
    llvm::cast<llvm::Instruction>(mark)->eraseFromParent();
  }
}

}  // namespace rhizome::translator
