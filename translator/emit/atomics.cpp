// An atomic load becomes an addition of zero, and an atomic store an exchange.
#include "translator/emit/atomics.hpp"

#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "translator/support/builtins.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {
namespace {

void callFence(llvm::IRBuilderBase& builder, bool acrossGroups) {
  callBuiltin(builder, acrossGroups ? "deviceFence" : "mem_fence", builder.getVoidTy(), {});
}

/// Calls the atomic function `operation` between the fences that `ordering` asks for, and returns the old value.
llvm::Value* callAtomic(llvm::IRBuilderBase& builder, llvm::StringRef operation, llvm::AtomicOrdering ordering,
                        llvm::Value* pointer, llvm::ArrayRef<llvm::Value*> operands) {
  llvm::Type* type = operands[0]->getType();
  const bool isLong = !type->isIntegerTy(32) && !type->isFloatTy();
  llvm::Type* word = operation == "fadd" ? type : builder.getIntNTy(isLong ? 64 : 32);
  llvm::SmallVector<llvm::Value*> arguments{pointer};
  for (llvm::Value* operand : operands) arguments.push_back(builder.CreateBitOrPointerCast(operand, word));
  const bool isSigned = operation == "min" || operation == "max";
  operation.consume_front("u");

  const bool acrossGroups = pointer->getType()->getPointerAddressSpace() == heapSpace;
  if (llvm::isReleaseOrStronger(ordering)) callFence(builder, acrossGroups);
  llvm::Value* old = callBuiltin(builder, (isLong ? "atom_" : "atomic_") + operation.str(), word, arguments,
                                 isSigned ? BuiltinIntegers::Signed : BuiltinIntegers::Unsigned);
  old->setName("previous.");
  if (llvm::isAcquireOrStronger(ordering)) callFence(builder, acrossGroups);
  return builder.CreateBitOrPointerCast(old, type);
}

void spellExchange(llvm::IRBuilderBase& builder, llvm::AtomicCmpXchgInst& exchange) {
  llvm::Value* expected = exchange.getCompareOperand();
  llvm::Value* old = callAtomic(builder, "cmpxchg", exchange.getMergedOrdering(), exchange.getPointerOperand(),
                                {expected, exchange.getNewValOperand()});
  llvm::Value* succeeded = builder.CreateICmpEQ(old, expected, "exchanged");
  for (llvm::User* user : exchange.users())
    if (auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(user))
      part->replaceAllUsesWith(part->getIndices()[0] == 0 ? old : succeeded);
  llvm::Value* pair = builder.CreateInsertValue(llvm::PoisonValue::get(exchange.getType()), old, 0);
  exchange.replaceAllUsesWith(builder.CreateInsertValue(pair, succeeded, 1));
}

void spellAtomic(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  if (const auto* fence = llvm::dyn_cast<llvm::FenceInst>(&instruction)) {
    if (fence->getSyncScopeID() != llvm::SyncScope::SingleThread) callFence(builder, true);
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    load->replaceAllUsesWith(callAtomic(builder, "add", load->getOrdering(), load->getPointerOperand(),
                                        {llvm::Constant::getNullValue(load->getType())}));
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    callAtomic(builder, "xchg", store->getOrdering(), store->getPointerOperand(), {store->getValueOperand()});
  } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    update->replaceAllUsesWith(callAtomic(builder, llvm::AtomicRMWInst::getOperationName(update->getOperation()),
                                          update->getOrdering(), update->getPointerOperand(),
                                          {update->getValOperand()}));
  } else {
    spellExchange(builder, llvm::cast<llvm::AtomicCmpXchgInst>(instruction));
  }
  instruction.eraseFromParent();
}

/// No other work-item can see private memory, and OpenCL has no atomic functions for it.
bool makePlainIfPrivate(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::FenceInst>(instruction)) return false;
  auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
  const llvm::Value* pointer = store ? store->getPointerOperand() : instruction.getOperand(0);
  if (pointer->getType()->getPointerAddressSpace() != privateSpace) return false;
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) return llvm::lowerAtomicRMWInst(update);
  if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return llvm::lowerAtomicCmpXchgInst(exchange);
  return true;
}

}  // namespace

void spellAtomicsAsBuiltins(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
    if (instruction.isAtomic() && !makePlainIfPrivate(instruction)) spellAtomic(instruction);
}

}  // namespace rhizome::translator
