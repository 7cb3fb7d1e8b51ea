// The front end emits only line tables, so the debug records are made here, from the names of Clang's locals.
#include "translator/transforms/prepare/variable_names.hpp"

#include <llvm/IR/DIBuilder.h>

#include "translator/analysis/field_marks.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

/// Clang names a member's address after the member. The emitter prints the loaded value, so that needs the name.
void nameLoadsAfterMembers(llvm::Function& function) {
  for (llvm::LoadInst* load : instructionsIn<llvm::LoadInst>(function)) {
    const llvm::StringRef member = clang_names::memberName(*FieldMarks::unmarked(load->getPointerOperand()));
    if (!member.empty() && !load->hasName()) load->setName(member + memberSuffix);
  }
}

}  // namespace

void recordVariableNames(llvm::Function& function) {
  llvm::DISubprogram* scope = function.getSubprogram();
  if (!scope || isLibrary(function)) return;
  nameLoadsAfterMembers(function);

  llvm::DIBuilder debugInfo(*function.getParent());
  // LLVM asks a variable's type for its sign when it narrows the value, so there must be one.
  llvm::DIType* type = debugInfo.createUnspecifiedType("variable");
  const llvm::DILocation* location = llvm::DILocation::get(function.getContext(), scope->getLine(), 0, scope);
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
    const llvm::StringRef name = clang_names::variableName(*local);
    if (name.empty() || local->getAllocatedType()->isAggregateType()) continue;
    llvm::DILocalVariable* variable = debugInfo.createAutoVariable(scope, name, scope->getFile(), 0, type);
    debugInfo.insertDeclare(local, variable, debugInfo.createExpression(), location, local->getNextNode());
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
  }
}

}  // namespace rhizome::translator
