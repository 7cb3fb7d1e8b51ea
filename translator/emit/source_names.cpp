#include "translator/emit/source_names.hpp"

#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral variableMark = ".variable.";

/// Clang's own slots are called "retval", "ref.tmp", "x.addr" and "__range1".
bool isDeclaredVariable(const llvm::Value& slot) {
  const llvm::StringRef name = slot.getName();
  return llvm::isa<llvm::AllocaInst>(slot) && !name.empty() && name != "retval" && !name.contains('.') &&
         !name.starts_with("__");
}

void nameAfterField(llvm::LoadInst& load) {
  const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(load.getPointerOperand());
  if (field && field->getSourceElementType()->isStructTy() && field->getNumIndices() == 2 && !load.hasName())
    load.setName(field->getName() + ".value");
}

void nameAfterVariable(llvm::StoreInst& store) {
  auto* value = llvm::dyn_cast<llvm::Instruction>(store.getValueOperand());
  if (value && !llvm::isa<llvm::AllocaInst>(value) && isDeclaredVariable(*store.getPointerOperand()))
    value->setName(store.getPointerOperand()->getName() + variableMark);
}

}  // namespace

void nameValuesAfterSource(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) nameAfterField(*load);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction); store && !isLibrary(function))
        nameAfterVariable(*store);
    }
  }
}

bool isSourceVariable(const llvm::Value& value) { return value.getName().contains(variableMark); }

}  // namespace rhizome::translator
