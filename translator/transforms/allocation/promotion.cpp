// Whether unrolling makes the sizes constant shows only afterwards, so it is tried on a copy of the function.
#include "translator/transforms/allocation/promotion.hpp"

#include "format/arena.hpp"
#include "translator/analysis/allocator_calls.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/llvm_passes.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/allocation/unrolling.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral deferredTestName = "rhizome.isConstant";

/// What is left for the rest of a kernel.
struct PromotionBudget {
  std::uint64_t bytes;
  std::size_t instructions = 8000;
};

llvm::SmallVector<llvm::CallBase*> itemAllocationsIn(llvm::Function& function) {
  llvm::SmallVector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(function);
  llvm::erase_if(calls, [](const llvm::CallBase* call) { return !isCallOf(*call, AllocatorEntry::AllocateForItem); });
  return calls;
}

void setItemHeapLinkage(llvm::Module& module, llvm::GlobalValue::LinkageTypes linkage) {
  for (llvm::Function& function : module)
    if (isItemHeap(function)) function.setLinkage(linkage);
}

/// Answers the deferred tests whose value is constant by now, and with `isFinal` the others too.
void answerConstantTests(llvm::Function& function, bool isFinal) {
  for (llvm::CallBase* test : instructionsIn<llvm::CallBase>(function)) {
    if (calleeName(*test) != deferredTestName) continue;
    const bool isConstant = llvm::isa<llvm::ConstantInt>(test->getArgOperand(0));
    if (!isConstant && !isFinal) continue;
    test->replaceAllUsesWith(llvm::ConstantInt::getBool(test->getContext(), isConstant));
    test->eraseFromParent();
  }
}

/// The releases of `block`, if all that is done with it is in sight. Since no phi mixes it with another pointer, a
/// block from one turn of a loop is then dead by the time that the next is made, and they can share a local.
std::optional<llvm::SmallVector<llvm::Instruction*>> releasesIfConfined(llvm::CallBase& block) {
  llvm::SetVector<llvm::Value*> pointers;
  pointers.insert(&block);
  for (std::size_t next = 0; next < pointers.size(); ++next)
    for (llvm::User* user : pointers[next]->users())
      if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user)) pointers.insert(user);

  const auto isOwn = [&](llvm::Value* operand) {
    return !operand->getType()->isPointerTy() || pointers.contains(operand);
  };
  const auto isDistance = [](const llvm::User* user) {
    return llvm::isa<llvm::SubOperator>(user) && llvm::all_of(user->operands(), llvm::IsaPred<llvm::PtrToIntInst>);
  };
  llvm::SmallVector<llvm::Instruction*> releases;
  for (llvm::Value* pointer : pointers) {
    for (const llvm::Use& use : pointer->uses()) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      const bool isRelease = pointer == &block && isCallOf(*user, AllocatorEntry::ReleaseForItem);
      if (isRelease) releases.push_back(user);
      const bool isInSight =
          isRelease || llvm::isa<llvm::LoadInst, llvm::MemIntrinsic, llvm::GetElementPtrInst, llvm::ICmpInst>(user) ||
          (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == llvm::StoreInst::getPointerOperandIndex()) ||
          (llvm::isa<llvm::PHINode, llvm::SelectInst>(user) && llvm::all_of(user->operand_values(), isOwn)) ||
          (llvm::isa<llvm::PtrToIntInst>(user) && llvm::all_of(user->users(), isDistance));
      if (!isInSight) return std::nullopt;
    }
  }
  return releases;
}

/// Only the heap can report that.
bool mayBeFreedTwice(const llvm::CallBase& block, llvm::ArrayRef<llvm::Instruction*> releases) {
  for (const llvm::Instruction* first : releases) {
    llvm::SmallVector<const llvm::Instruction*> pending{first->getNextNode()};
    llvm::SmallPtrSet<const llvm::BasicBlock*, 16> entered;
    while (!pending.empty()) {
      const llvm::Instruction* next = pending.pop_back_val();
      if (next == &block) continue;
      if (llvm::is_contained(releases, next)) return true;
      if (!next->isTerminator())
        pending.push_back(next->getNextNode());
      else
        for (const llvm::BasicBlock* successor : llvm::successors(next))
          if (entered.insert(successor).second) pending.push_back(&successor->front());
    }
  }
  return false;
}

bool promoteBlock(llvm::CallBase& block, PromotionBudget& budget) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(block.getArgOperand(0));
  const auto* alignment = llvm::dyn_cast<llvm::ConstantInt>(block.getArgOperand(1));
  if (!size || !alignment || !alignment->isZero() || size->getZExtValue() > budget.bytes) return false;
  const std::optional<llvm::SmallVector<llvm::Instruction*>> releases = releasesIfConfined(block);
  if (!releases || mayBeFreedTwice(block, *releases)) return false;

  budget.bytes -= size->getZExtValue();
  llvm::IRBuilder<> builder(&block.getFunction()->getEntryBlock().front());
  llvm::AllocaInst* local = builder.CreateAlloca(
      llvm::ArrayType::get(builder.getInt8Ty(), std::max<std::uint64_t>(size->getZExtValue(), 1)), nullptr, "block");
  local->setAlignment(llvm::Align(format::granule));
  for (llvm::Instruction* release : *releases) release->eraseFromParent();
  block.replaceAllUsesWith(local);
  block.eraseFromParent();
  return true;
}

/// Each step may make the next block's size constant, or bring the uses of an inner block into sight.
void foldAndPromote(llvm::Function& function, PromotionBudget& budget) {
  for (bool hasChanged = true; hasChanged;) {
    const std::size_t before = function.getInstructionCount();
    answerConstantTests(function, /*isFinal=*/false);
    foldUnrolledCode(function);
    hasChanged = function.getInstructionCount() < before;
    for (llvm::CallBase* block : itemAllocationsIn(function)) hasChanged |= promoteBlock(*block, budget);
  }
}

const llvm::Loop* loopAroundAllocation(llvm::Instruction& instruction, llvm::LoopInfo& loops, llvm::ScalarEvolution&) {
  return isCallOf(instruction, AllocatorEntry::AllocateForItem) ? loops.getLoopFor(instruction.getParent()) : nullptr;
}

void moveBody(llvm::Function& from, llvm::Function& to) {
  for (llvm::BasicBlock& block : to) block.dropAllReferences();
  to.erase(to.begin(), to.end());
  to.splice(to.begin(), &from);
  for (llvm::Argument& parameter : from.args()) parameter.replaceAllUsesWith(to.getArg(parameter.getArgNo()));
  to.setSubprogram(from.getSubprogram());
}

void promoteByUnrolling(llvm::Function& function, PromotionBudget& budget) {
  llvm::ValueToValueMapTy copies;
  llvm::Function& trial = *llvm::CloneFunction(&function, copies);
  std::uint64_t bytes = budget.bytes;
  while (unrollChosenLoops(trial, loopAroundAllocation, budget.instructions)) {
    foldAndPromote(trial, budget);
    if (itemAllocationsIn(trial).size() >= itemAllocationsIn(function).size()) continue;
    // An outer loop may allocate too, so the trial goes on.
    llvm::ValueToValueMapTy again;
    llvm::Function& better = *llvm::CloneFunction(&trial, again);
    moveBody(better, function);
    better.eraseFromParent();
    bytes = budget.bytes;
  }
  budget.bytes = bytes;
  trial.eraseFromParent();
}

}  // namespace

void preparePromotion(llvm::Module& module) {
  if (callsOf(module, AllocatorEntry::AllocateForItem).empty()) return;
  setItemHeapLinkage(module, llvm::GlobalValue::ExternalLinkage);
  for (llvm::CallBase* test : callsOf(module.getFunction(constantTestName))) {
    llvm::FunctionCallee deferred = module.getOrInsertFunction(deferredTestName, test->getFunctionType());
    markPure(*llvm::cast<llvm::Function>(deferred.getCallee()));
    test->setCalledFunction(deferred);
  }
}

bool promoteItemBlocks(llvm::Module& module) {
  // Around a barrier, a CPU keeps the private memory of a whole group.
  PromotionBudget budget{.bytes = callsOf(module.getFunction(barrierName)).empty() ? 2048U : 256U};
  FunctionSet allocating;
  for (llvm::CallBase* block : callsOf(module, AllocatorEntry::AllocateForItem))
    if (!isSanitized(module)) allocating.insert(block->getFunction());  // Its blocks must keep their bounds.
  const bool hasWork = !allocating.empty() || module.getFunction(deferredTestName);
  for (llvm::Function* function : allocating) {
    if (callersOf({function}).contains(function)) continue;  // Its locals would count against `Options::stackBytes`.
    foldAndPromote(*function, budget);
    if (!itemAllocationsIn(*function).empty()) promoteByUnrolling(*function, budget);
  }
  for (llvm::Function& function : module) answerConstantTests(function, /*isFinal=*/true);
  setItemHeapLinkage(module, llvm::GlobalValue::InternalLinkage);
  runLlvmPasses(module, "globaldce");
  return hasWork;
}

}  // namespace rhizome::translator
