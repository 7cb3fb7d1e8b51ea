// A bump allocator on two variables of the work-item. Each function restores the top when it returns.
#include "translator/transforms/memory/dynamic_stack.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral topName = "stackTop";
constexpr std::uint64_t topAlignment = 8;

llvm::Value* roundUp(llvm::IRBuilder<>& builder, llvm::Value* size, std::uint64_t alignment) {
  return builder.CreateAnd(builder.CreateAdd(size, builder.getInt64(alignment - 1)), -alignment);
}

/// Room for `bytes` at an address that is a multiple of `alignment`.
llvm::Value* pushAligned(llvm::Instruction& next, llvm::Value* bytes, std::uint64_t alignment, FaultSites& faults) {
  llvm::IRBuilder<> builder(&next);
  const std::uint64_t slack = std::max(alignment, topAlignment) - topAlignment;
  llvm::Value* start =
      pushBytes(next, builder.CreateAdd(roundUp(builder, bytes, topAlignment), builder.getInt64(slack)), faults);
  builder.SetInsertPoint(&next);
  return slack == 0 ? start : alignPointer(builder, start, alignment);
}

void moveVariableLocal(llvm::AllocaInst& local, FaultSites& faults) {
  llvm::IRBuilder<> builder(&local);
  llvm::Value* count = builder.CreateZExt(local.getArraySize(), builder.getInt64Ty());
  llvm::Value* bytes =
      builder.CreateMul(count, builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
  local.replaceAllUsesWith(pushAligned(local, bytes, local.getAlign().value(), faults));
  local.eraseFromParent();
}

/// The locals share one frame. Each use computes its own address, so that a recursive call need save only the frame's.
void moveFixedLocals(llvm::ArrayRef<llvm::AllocaInst*> locals, llvm::Instruction& start, FaultSites& faults) {
  llvm::SmallVector<std::uint64_t> offsets;
  std::uint64_t size = 0;
  llvm::Align alignment;
  for (const llvm::AllocaInst* local : locals) {
    offsets.push_back(llvm::alignTo(size, local->getAlign()));
    size = offsets.back() + *local->getAllocationSize(local->getDataLayout());
    alignment = std::max(alignment, local->getAlign());
  }
  llvm::IRBuilder<> builder(&start);
  llvm::Value* frame = pushAligned(start, builder.getInt64(size), alignment.value(), faults);
  frame->setName("frame");

  for (const auto& [local, offset] : llvm::zip(locals, offsets)) {
    for (llvm::Use& use : llvm::make_early_inc_range(local->uses())) {
      if (llvm::isa<llvm::PHINode>(use.getUser())) continue;
      builder.SetInsertPoint(llvm::cast<llvm::Instruction>(use.getUser()));
      use.set(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame, offset));
    }
    builder.SetInsertPoint(llvm::cast<llvm::Instruction>(frame)->getNextNode());
    local->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame, offset));
  }
  for (llvm::AllocaInst* local : locals) local->eraseFromParent();
}

void lowerSaveAndRestore(llvm::Function& function) {
  for (llvm::IntrinsicInst* call : instructionsIn<llvm::IntrinsicInst>(function)) {
    llvm::IRBuilder<> builder(call);
    if (call->getIntrinsicID() == llvm::Intrinsic::stacksave)
      call->replaceAllUsesWith(builder.CreateLoad(builder.getPtrTy(), stackTop(*function.getParent())));
    else if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore)
      builder.CreateStore(call->getArgOperand(0), stackTop(*function.getParent()));
    else
      continue;
    call->eraseFromParent();
  }
}

}  // namespace

llvm::GlobalVariable* stackTop(llvm::Module& module) {
  return itemVariable(module, topName, llvm::PointerType::getUnqual(module.getContext()));
}

llvm::GlobalVariable* stackLimit(llvm::Module& module) {
  return itemVariable(module, "stackLimit", llvm::PointerType::getUnqual(module.getContext()));
}

bool growsStack(const llvm::Module& module) {
  const llvm::GlobalVariable* top = module.getNamedGlobal(topName);
  return top && top->isThreadLocal();
}

llvm::Value* pushBytes(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults) {
  llvm::Module& module = *next.getModule();
  llvm::IRBuilder<> builder(&next);
  llvm::Value* top = builder.CreateLoad(builder.getPtrTy(), stackTop(module), "top");
  llvm::Value* limit = builder.CreateLoad(builder.getPtrTy(), stackLimit(module));
  llvm::Value* room = builder.CreateSub(builder.CreatePtrToInt(limit, builder.getInt64Ty()),
                                        builder.CreatePtrToInt(top, builder.getInt64Ty()));
  faults.guard(next, builder.CreateICmpULT(room, bytes), {format::Reason::Kind::StackFull, "the stack is full", ""});
  builder.SetInsertPoint(&next);
  builder.CreateStore(builder.CreateInBoundsPtrAdd(top, bytes), stackTop(module));
  return top;
}

void moveToDynamicStack(llvm::Function& function, bool isRecursive, FaultSites& faults) {
  lowerSaveAndRestore(function);
  llvm::SmallVector<llvm::AllocaInst*> fixed;
  llvm::SmallVector<llvm::AllocaInst*> variable;
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function))
    (local->isStaticAlloca() ? fixed : variable).push_back(local);
  if (variable.empty() && (fixed.empty() || !isRecursive)) return;

  // The entry block is about to be split, and a fixed local must stay in it.
  for (llvm::AllocaInst* local : fixed) local->moveBefore(&function.getEntryBlock().front());
  llvm::Instruction& start = *function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  llvm::IRBuilder<> builder(&start);
  llvm::Value* callersTop = builder.CreateLoad(builder.getPtrTy(), stackTop(*function.getParent()), "top");
  for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function))
    llvm::IRBuilder<>(exit).CreateStore(callersTop, stackTop(*function.getParent()));

  if (isRecursive && !fixed.empty())
    moveFixedLocals(fixed, *llvm::cast<llvm::Instruction>(callersTop)->getNextNode(), faults);
  for (llvm::AllocaInst* local : variable) moveVariableLocal(*local, faults);
}

}  // namespace rhizome::translator
