// Follows pointers through instructions and calls. One that is made from an integer, or is loaded from the item's own
// memory, may be anything.
#include "translator/analysis/item_pointers.hpp"

#include "format/item_memory.hpp"
#include "translator/analysis/allocator_calls.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

ItemPointers::ItemPointers(const FunctionSet& functions, llvm::ArrayRef<llvm::Value*> locals) {
  for (const llvm::Value* local : locals) memories_[local] = item;
  while (std::exchange(hasChanged_, false))
    for (const llvm::Function* function : functions)
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) visit(instruction);
}

ItemPointers::Memories ItemPointers::of(const llvm::Value& value) const {
  if (!llvm::isa<llvm::Constant>(value)) return memories_.lookup(&value);
  if (llvm::isa<llvm::ConstantData>(value)) return 0;
  const llvm::Value* base = llvm::getUnderlyingObject(&value);
  if (const auto* global = llvm::dyn_cast<llvm::GlobalValue>(base)) return global->isThreadLocal() ? own : shared;
  const llvm::APInt* address = nullptr;
  if (!llvm::PatternMatch::match(base, llvm::PatternMatch::m_IntToPtr(llvm::PatternMatch::m_APInt(address))))
    return any;
  if (address->ult(format::itemMemoryAddress)) return shared;
  return address->ult(format::itemMemoryAddress + format::mostItemBytes) ? item : own;
}

ItemPointers::Memories ItemPointers::ofOperands(const llvm::Instruction& instruction) const {
  Memories all = 0;
  for (const llvm::Value* operand : instruction.operand_values())
    if (!operand->getType()->isIntegerTy()) all |= of(*operand);
  return all;
}

ItemPointers::Memories ItemPointers::ofResult(const llvm::Instruction& instruction) const {
  if (llvm::isa<llvm::AllocaInst>(instruction)) return of(instruction) == item ? item : own;
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (isCallOf(*call, AllocatorEntry::AllocateInArena)) return shared;
    if (!call->getCalledFunction()->isDeclaration()) return memories_.lookup(call->getCalledFunction());
    const llvm::StringRef name = calleeName(*call);
    if (name == "arg.self" || name.starts_with(inputPrefix)) return shared;
    return name.starts_with(argumentPrefix) ? shared | own : any;
  }
  if (llvm::isa<llvm::IntToPtrInst>(instruction)) return isItemHeap(*instruction.getFunction()) ? item : any;
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
  if (step && llvm::isa<llvm::ConstantPointerNull>(step->getPointerOperand())) return any;
  const Memories given = ofOperands(instruction);
  return instruction.mayReadFromMemory() && (given & ~shared) != 0 ? any : given;
}

void ItemPointers::visit(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
    for (const auto& [parameter, argument] : llvm::zip(call->getCalledFunction()->args(), call->args()))
      widen(parameter, of(*argument));
  if (llvm::isa<llvm::ReturnInst>(instruction))
    widen(*instruction.getFunction(), ofOperands(instruction));
  else if (instruction.getType()->isPointerTy() || instruction.getType()->isAggregateType())
    widen(instruction, ofResult(instruction));
}

void ItemPointers::widen(const llvm::Value& value, Memories more) {
  if ((more & ~memories_.lookup(&value)) == 0) return;
  memories_[&value] |= more;
  hasChanged_ = true;
}

}  // namespace rhizome::translator
