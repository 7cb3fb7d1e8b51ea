// Writes what `PointerTypes` finds into the IR.
#include "translator/transforms/finalize/field_names.hpp"

#include "translator/analysis/pointer_types.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

void attachOffsets(llvm::Instruction& access, const FieldPath& field) {
  llvm::LLVMContext& context = access.getContext();
  llvm::SmallVector<llvm::Metadata*> operands;
  for (const auto& [name, offset] : field.offsets())
    operands.append({llvm::MDString::get(context, name),
                     llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt64Ty(context), offset))});
  if (!operands.empty()) access.setMetadata(fieldOffsetsMetadata, llvm::MDNode::get(context, operands));
}

void nameLoad(llvm::LoadInst& load, const FieldPath& field) {
  if (load.getName().contains(variableSuffix)) return;
  const std::string name = field.valueName("");
  const bool needsObjectName = field.valueName("object") != name;
  load.setName(name + (needsObjectName ? partSuffix : memberSuffix));
}

}  // namespace

void nameFields(llvm::Module& module, const format::Catalog& catalog, format::TypeId kernelType,
                const format::Effects& effects) {
  const PointerTypes types(module, catalog, kernelType, effects);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& access : llvm::instructions(function)) {
      const std::optional<FieldPath> field =
          llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) ? types.fieldOf(access) : std::nullopt;
      if (!field) continue;
      attachOffsets(access, *field);
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) nameLoad(*load, *field);
    }
  }
}

}  // namespace rhizome::translator
