// The escape analysis decides the `scope` argument of each call. Inlining the call then leaves only one heap's.
#include "translator/transforms/allocation/item_blocks.hpp"

#include <llvm/Analysis/InlineCost.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "format/item_memory.hpp"
#include "translator/analysis/allocator_calls.hpp"
#include "translator/analysis/item_escape.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/transforms/allocation/promotion.hpp"

namespace rhizome::translator {
namespace {

/// In instructions, for the whole kernel.
constexpr std::size_t inliningBudget = 3000;

llvm::SmallVector<llvm::CallBase*> unsettledCalls(llvm::Module& module) {
  llvm::SmallVector<llvm::CallBase*> calls = callsOf(module, AllocatorEntry::Allocate);
  calls.append(callsOf(module, AllocatorEntry::Release));
  return calls;
}

bool sorts(const llvm::Module& module) {
  return llvm::any_of(module,
                      [](const llvm::Function& function) { return function.getName().contains("__rhizome_sort"); });
}

bool mayConcernLocal(const llvm::CallBase& call) {
  return call.getType()->isPointerTy() || llvm::any_of(call.args(), [](const llvm::Value* argument) {
           llvm::SmallVector<const llvm::Value*> objects;
           llvm::getUnderlyingObjects(argument, objects);
           return llvm::any_of(objects, [](const llvm::Value* object) {
             return llvm::isa<llvm::AllocaInst>(object) || isCallOf(*object, AllocatorEntry::Allocate);
           });
         });
}

/// The smallest callees come first.
llvm::SmallVector<llvm::CallBase*> callsWorthInlining(llvm::Module& module) {
  FunctionSet entries;
  for (const llvm::CallBase* call : unsettledCalls(module)) entries.insert(call->getCalledFunction());
  if (llvm::Function* lengthTest = module.getFunction(constantTestName)) entries.insert(lengthTest);

  llvm::SmallVector<llvm::Function*> callees(callersOf(entries.getArrayRef()).getArrayRef());
  llvm::erase_if(callees, [](llvm::Function* callee) {
    return callee->hasFnAttribute(llvm::Attribute::NoInline) || !llvm::isInlineViable(*callee).isSuccess() ||
           callersOf({callee}).contains(callee);
  });
  llvm::stable_sort(callees, [](const llvm::Function* left, const llvm::Function* right) {
    return left->getInstructionCount() < right->getInstructionCount();
  });
  llvm::SmallVector<llvm::CallBase*> calls;
  for (llvm::Function* callee : callees)
    for (llvm::CallBase* call : callsOf(callee))
      if (mayConcernLocal(*call)) calls.push_back(call);
  return calls;
}

format::BlockScope scopeOf(const llvm::CallBase& call, const ItemEscape& escape) {
  const llvm::Value* block = isCallOf(call, AllocatorEntry::Allocate) ? &call : call.getArgOperand(0);
  if (!escape.mayBeShared(*block)) return format::BlockScope::Item;
  return escape.mayStay(*block) ? format::BlockScope::Either : format::BlockScope::Shared;
}

bool isUnshared(llvm::Instruction& atomic, const ItemEscape& escape) {
  const llvm::SmallVector<MemoryAccess, 2> accesses = memoryAccessesOf(atomic);
  return !accesses.empty() && escape.mustStay(*accesses[0].pointer);
}

void makePlain(llvm::Instruction& atomic) {
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic))
    store->setAtomic(llvm::AtomicOrdering::NotAtomic);
  else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic))
    load->setAtomic(llvm::AtomicOrdering::NotAtomic);
  else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic))
    llvm::lowerAtomicRMWInst(update);
  else
    llvm::lowerAtomicCmpXchgInst(llvm::cast<llvm::AtomicCmpXchgInst>(&atomic));
}

/// What `pointer` is derived from. A container takes null instead of a block of no bytes.
const llvm::Value* blockBehind(const llvm::Value& pointer) {
  const llvm::Value* base = llvm::getUnderlyingObject(&pointer);
  const auto* choice = llvm::dyn_cast<llvm::PHINode>(base);
  if (!choice || choice->getNumIncomingValues() != 2) return base;
  for (const unsigned side : {0, 1})
    if (llvm::isa<llvm::ConstantPointerNull>(choice->getIncomingValue(side))) return choice->getIncomingValue(1 - side);
  return base;
}

/// A container that grows moves its elements with `memmove`. But a block overlaps nothing that was there before it.
void copyIntoNewBlocks(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  for (llvm::MemMoveInst* move : instructionsIn<llvm::MemMoveInst>(function)) {
    const auto* block = llvm::dyn_cast<llvm::CallBase>(blockBehind(*move->getRawDest()));
    const auto* carrier = llvm::dyn_cast<llvm::Instruction>(llvm::getUnderlyingObject(move->getRawDest()));
    const llvm::Value* source = llvm::getUnderlyingObject(move->getRawSource());
    if (!block || !isCallOf(*block, AllocatorEntry::Allocate) || source == block ||
        !dominators.dominates(source, block) || !dominators.dominates(source, carrier))
      continue;
    move->setCalledFunction(llvm::Intrinsic::getDeclaration(
        function.getParent(), llvm::Intrinsic::memcpy,
        {move->getRawDest()->getType(), move->getRawSource()->getType(), move->getLength()->getType()}));
  }
}

}  // namespace

void inlineAllocations(llvm::Function& kernel) {
  llvm::Module& module = *kernel.getParent();
  if (unsettledCalls(module).empty() && !sorts(module)) return;
  kernel.addFnAttr(localizedAttribute);
  markShortStringTexts(module);
  inlineCalls(module);

  for (std::size_t budget = inliningBudget;;) {
    FunctionSet changed;
    for (llvm::CallBase* call : callsWorthInlining(module)) {
      const std::size_t cost = call->getCalledFunction()->getInstructionCount();
      llvm::Function* caller = call->getFunction();
      llvm::InlineFunctionInfo unused;
      if (cost > budget || !llvm::InlineFunction(*call, unused, /*MergeAttributes=*/true).isSuccess()) continue;
      budget -= cost;
      changed.insert(caller);
    }
    if (changed.empty()) return;
    for (llvm::Function* function : changed)
      runLlvmPasses(*function, "promote,early-cse<memssa>,instsimplify,simplifycfg,promote");
    runLlvmPasses(module, "globaldce");
  }
}

void findItemBlocks(llvm::Function& kernel) {
  if (!kernel.hasFnAttribute(localizedAttribute)) return;
  llvm::Module& module = *kernel.getParent();
  const ItemEscape escape(module);
  const llvm::SmallVector<llvm::CallBase*> calls = unsettledCalls(module);
  for (llvm::CallBase* call : calls)
    call->setArgOperand(blockScopeArgument, llvm::ConstantInt::get(call->getArgOperand(blockScopeArgument)->getType(),
                                                                   llvm::to_underlying(scopeOf(*call, escape))));
  llvm::SmallVector<llvm::Instruction*> atomics;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) copyIntoNewBlocks(function);
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::AllocaInst, llvm::LoadInst>(instruction) && instruction.getType()->isPointerTy() &&
          escape.mustStay(instruction))
        instruction.setMetadata(staysMetadata, llvm::MDNode::get(module.getContext(), {}));
      if (instruction.isAtomic() && isUnshared(instruction, escape)) atomics.push_back(&instruction);
    }
  }
  for (llvm::Instruction* atomic : atomics) makePlain(*atomic);

  for (llvm::CallBase* call : calls) {
    llvm::InlineFunctionInfo unused;
    if (!llvm::InlineFunction(*call, unused).isSuccess()) throw InternalError("the allocator cannot be inlined");
  }
  runLlvmPasses(module, "function(instsimplify,simplifycfg),globaldce");
  preparePromotion(module);
}

}  // namespace rhizome::translator
