#include "translator/passes/variable_names.hpp"

#include <llvm/IR/DIBuilder.h>

#include "translator/analysis/field_marks.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// Clang's own temporaries are called "retval", "ref.tmp", "__range1" and so on; a parameter is kept in "NAME.addr".
llvm::StringRef variableName(const llvm::AllocaInst& local) {
  llvm::StringRef name = local.getName();
  if (const std::size_t suffix = name.find(".addr"); suffix != llvm::StringRef::npos) name = name.take_front(suffix);
  const bool isTemporary = name.contains('.') || name.starts_with("__") || name.starts_with("retval") ||
                           name.starts_with("tmp") || name.starts_with("coerce") || name == "this";
  return isTemporary ? "" : name;
}

/// Clang names the address of a member after it. The value read there deserves the name more.
void nameLoadsAfterMembers(llvm::Function& function) {
  for (llvm::LoadInst* load : instructionsIn<llvm::LoadInst>(function)) {
    auto* member = llvm::dyn_cast<llvm::GetElementPtrInst>(FieldMarks::unmarked(load->getPointerOperand()));
    if (member && member->getSourceElementType()->isStructTy() && member->hasName() && !load->hasName())
      load->setName(member->getName().rtrim("0123456789") + ".");
  }
}

}  // namespace

std::string fieldNameAt(const format::Catalog& catalog, format::TypeId id, std::uint64_t offset) {
  // A container's first two words are its start and its end or size.
  for (const format::Field& field : catalog.types[id].fields) {
    const format::Type& type = catalog.types[field.type];
    const std::uint64_t inner = offset - field.offset;
    if (offset < field.offset || inner >= type.size) continue;
    if (type.libraryName == "std::vector" && inner == sizeof(void*)) return field.name + "End";
    if (type.libraryName == "std::span" && inner == sizeof(void*)) return field.name + "Size";
    const std::string member = type.libraryName.empty() ? fieldNameAt(catalog, field.type, inner) : "";
    if (!member.empty() || !field.name.empty()) return member.empty() ? field.name : member;
  }
  return "";
}

void recordVariableNames(llvm::Function& function) {
  llvm::DISubprogram* scope = function.getSubprogram();
  if (!scope || isLibrary(function)) return;
  nameLoadsAfterMembers(function);

  llvm::DIBuilder debugInfo(*function.getParent());
  // LLVM asks a variable's type for its sign when it narrows the value, so there must be one.
  llvm::DIType* type = debugInfo.createUnspecifiedType("variable");
  const llvm::DILocation* location = llvm::DILocation::get(function.getContext(), scope->getLine(), 0, scope);
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
    const llvm::StringRef name = variableName(*local);
    if (name.empty() || local->getAllocatedType()->isAggregateType()) continue;
    llvm::DILocalVariable* variable = debugInfo.createAutoVariable(scope, name, scope->getFile(), 0, type);
    debugInfo.insertDeclare(local, variable, debugInfo.createExpression(), location, local->getNextNode());
  }
}

void nameFields(llvm::Function& kernel, const format::Catalog& catalog, format::TypeId type) {
  for (llvm::LoadInst* load : instructionsIn<llvm::LoadInst>(kernel)) {
    std::int64_t offset = 0;
    const auto* base = llvm::dyn_cast<llvm::CallBase>(
        llvm::GetPointerBaseWithConstantOffset(load->getPointerOperand(), offset, kernel.getDataLayout()));
    if (base && calleeName(*base) == "arg.self") load->setName(fieldNameAt(catalog, type, offset) + ".");
  }
}

void applyVariableNames(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::SmallPtrSet<llvm::Value*, 32> named;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange())) {
        if (record.hasArgList() || record.getExpression()->getNumElements() != 0) continue;
        auto* value = llvm::dyn_cast_or_null<llvm::Instruction>(record.getVariableLocationOp(0));
        if (value && named.insert(value).second) value->setName(record.getVariable()->getName() + variableSuffix);
      }
      instruction.dropDbgRecords();
    }
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (!named.contains(&instruction) && instruction.getName().starts_with("sub.ptr.div"))
        instruction.setName("size.");
  }
}

}  // namespace rhizome::translator
