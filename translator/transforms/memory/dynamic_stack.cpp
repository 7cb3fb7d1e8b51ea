// A bump allocator on two variables of the work-item. Each function restores the top when it returns.
#include "translator/transforms/memory/dynamic_stack.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/rewriting.hpp"
#include "translator/transforms/memory/recomputation.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral topName = "stackTop";
constexpr llvm::StringLiteral lanesName = "stackLanes";

llvm::Value* roundUp(llvm::IRBuilder<>& builder, llvm::Value* size, std::uint64_t alignment) {
  return builder.CreateAnd(builder.CreateAdd(size, builder.getInt64(alignment - 1)), -alignment);
}

/// Before `next`: takes `bytes` from the stack, or faults. Returns their address.
llvm::Value* pushBytes(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults) {
  requireRoom(next, bytes, faults);
  llvm::IRBuilder<> builder(&next);
  llvm::Value* top = builder.CreateLoad(builder.getPtrTy(), stackTop(*next.getModule()), "top");
  builder.CreateStore(builder.CreateInBoundsPtrAdd(top, bytes), stackTop(*next.getModule()));
  return top;
}

/// What it takes beyond whole words to find an address that is a multiple of `alignment`.
std::uint64_t slackFor(llvm::Align alignment) { return std::max(alignment.value(), stackWordBytes) - stackWordBytes; }

llvm::Value* alignWord(llvm::IRBuilder<>& builder, llvm::Value* word, llvm::Align alignment) {
  return slackFor(alignment) == 0 ? word : alignPointer(builder, word, alignment.value());
}

void moveVariableLocal(llvm::AllocaInst& local, FaultSites& faults) {
  llvm::IRBuilder<> builder(&local);
  llvm::Value* count = builder.CreateZExt(local.getArraySize(), builder.getInt64Ty());
  llvm::Value* bytes =
      builder.CreateMul(count, builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
  llvm::Value* start = pushBytes(
      local, builder.CreateAdd(roundUp(builder, bytes, stackWordBytes), builder.getInt64(slackFor(local.getAlign()))),
      faults);
  builder.SetInsertPoint(&local);
  local.replaceAllUsesWith(alignWord(builder, start, local.getAlign()));
  local.eraseFromParent();
}

/// Gives the locals one frame, before `next`, and returns the top that the caller had. If the frame stays on top, a
/// recursive call need not save any address in it.
llvm::Value* moveFixedLocals(llvm::ArrayRef<llvm::AllocaInst*> locals, llvm::Instruction& next, bool staysOnTop,
                             FaultSites& faults) {
  llvm::SmallVector<std::uint64_t> offsets;
  std::uint64_t size = 0;
  llvm::Align alignment;
  for (const llvm::AllocaInst* local : locals) {
    offsets.push_back(llvm::alignTo(size, local->getAlign()));
    size = offsets.back() + *local->getAllocationSize(local->getDataLayout());
    alignment = std::max(alignment, local->getAlign());
  }
  size = llvm::alignTo(size, stackWordBytes) + slackFor(alignment);
  llvm::IRBuilder<> builder(&next);
  llvm::Value* start = pushBytes(next, builder.getInt64(size), faults);
  builder.SetInsertPoint(&next);
  if (staysOnTop) {
    llvm::LoadInst* top = builder.CreateLoad(builder.getPtrTy(), stackTop(*next.getModule()), "top");
    markRepeatable(*top);
    start = builder.CreateInBoundsPtrAdd(top, builder.getInt64(-size));
  }
  llvm::Value* frame = alignWord(builder, start, alignment);
  frame->setName("frame");
  for (const auto& [local, offset] : llvm::zip(locals, offsets)) {
    local->replaceAllUsesWith(builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), frame, offset));
    local->eraseFromParent();
  }
  return start;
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

StackOrder stackOrderOf(const llvm::Module& module) {
  return module.getFunction((argumentPrefix + lanesName).str()) ? StackOrder::Interleaved : StackOrder::Contiguous;
}

llvm::Value* readStackLanes(llvm::IRBuilderBase& builder) { return readArgument(builder, lanesName); }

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

void requireRoom(llvm::Instruction& next, llvm::Value* bytes, FaultSites& faults) {
  llvm::Module& module = *next.getModule();
  llvm::IRBuilder<> builder(&next);
  llvm::Value* top = builder.CreateLoad(builder.getPtrTy(), stackTop(module), "top");
  llvm::Value* limit = builder.CreateLoad(builder.getPtrTy(), stackLimit(module));
  llvm::Value* room = builder.CreateSub(builder.CreatePtrToInt(limit, builder.getInt64Ty()),
                                        builder.CreatePtrToInt(top, builder.getInt64Ty()));
  faults.guard(next, builder.CreateICmpULT(room, bytes), {format::Reason::Kind::StackFull, "the stack is full", ""});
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
  llvm::GlobalVariable* top = stackTop(*function.getParent());
  llvm::Value* callersTop = isRecursive && !fixed.empty()
                                ? moveFixedLocals(fixed, start, variable.empty(), faults)
                                : llvm::IRBuilder<>(&start).CreateLoad(top->getValueType(), top, "top");
  for (llvm::ReturnInst* exit : instructionsIn<llvm::ReturnInst>(function))
    llvm::IRBuilder<>(exit).CreateStore(callersTop, top);
  for (llvm::AllocaInst* local : variable) moveVariableLocal(*local, faults);
}

}  // namespace rhizome::translator
