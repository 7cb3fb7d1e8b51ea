// Moves variables that do not escape to the local address space, and lays out the others in one block for each group.
#include "translator/transforms/barriers/shared_memory.hpp"

#include <llvm/IR/ReplaceConstant.h>

#include "format/arena.hpp"
#include "format/heap.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/barriers/convergence.hpp"
#include "translator/transforms/memory/address_spaces.hpp"
#include "translator/transforms/memory/statics.hpp"

namespace rhizome::translator {
namespace {

/// Finds room for `variable` after the `used` bytes, and returns its offset.
std::uint64_t appendTo(std::uint64_t& used, const llvm::GlobalVariable& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const std::uint64_t offset = llvm::alignTo(used, layout.getPreferredAlign(&variable));
  used = offset + layout.getTypeAllocSize(variable.getValueType());
  return offset;
}

/// The same for a variable that the sanitizer must tell from its neighbours, and name.
std::uint64_t appendChecked(SharedSizes& sizes, const llvm::GlobalVariable& variable) {
  const std::uint64_t offset = appendTo(sizes.blockBytes, variable);
  const std::string name = nameOfStatic(variable);
  format::SharedVariable& described = sizes.checked.emplace_back(
      format::SharedVariable{name.substr(name.rfind(':') + 1), offset, sizes.blockBytes - offset, {}});
  for (llvm::Type* type = variable.getValueType(); type->isArrayTy(); type = type->getArrayElementType())
    described.strides.push_back(variable.getDataLayout().getTypeAllocSize(type->getArrayElementType()));
  sizes.blockBytes = llvm::alignTo(sizes.blockBytes + 1, format::granule);
  return offset;
}

}  // namespace

SharedSizes placeSharedVariables(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  llvm::SmallVector<llvm::Value*> used;
  for (llvm::GlobalVariable* variable : sharedVariables(module)) {
    variable->removeDeadConstantUsers();
    llvm::convertUsersOfConstantsToInstructions({variable});
    if (!variable->use_empty()) used.push_back(variable);
  }
  const llvm::SetVector<llvm::Value*> confined = confinedObjects(used);
  moveToAddressSpace(confined.getArrayRef(), groupSpace);

  SharedSizes sizes;
  llvm::MapVector<llvm::Value*, std::uint64_t> offsets;
  for (llvm::Value* value : used) {
    const auto& variable = *llvm::cast<llvm::GlobalVariable>(value);
    if (confined.contains(value))
      appendTo(sizes.localBytes, variable);
    else
      offsets[value] = isSanitized(module) ? appendChecked(sizes, variable) : appendTo(sizes.blockBytes, variable);
  }
  if (offsets.empty()) return sizes;

  sizes.blockBytes = llvm::alignTo(sizes.blockBytes, format::groupBlockAlignment);
  llvm::IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  llvm::Value* block =
      builder.CreateCall(&supportFunction(module, "support.groupBlock"), builder.getInt64(sizes.blockBytes), "shared");
  for (const auto& [variable, offset] : offsets)
    variable->replaceAllUsesWith(builder.CreateInBoundsPtrAdd(block, builder.getInt64(offset)));
  return sizes;
}

}  // namespace rhizome::translator
