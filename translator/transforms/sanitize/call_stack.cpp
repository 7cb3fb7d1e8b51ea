// A function notes the stack's state as it starts, and returns to that after each call and at each landing pad.
#include "translator/transforms/sanitize/call_stack.hpp"

#include "format/heap.hpp"
#include "translator/transforms/exceptions/unwinding.hpp"
#include "translator/transforms/sanitize/library.hpp"

namespace rhizome::translator {
namespace {

bool needsFrame(const llvm::CallBase& call) {
  return !call.getCalledFunction()->isDeclaration() || calleeName(call).starts_with("sanitizer.free");
}

/// Returns whether `function` makes any call that gets a frame.
bool trackCallsOf(llvm::Function& function, FaultSites& faults) {
  llvm::Value* outer = nullptr;
  llvm::SetVector<llvm::Instruction*> resumptions;
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(function)) {
    if (!needsFrame(*call)) continue;
    llvm::ConstantInt* position = faults.position(*function.getParent(), call->getDebugLoc());
    if (position->getZExtValue() == format::none) continue;
    llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (!outer) outer = callSanitizer(builder, "callState");
    builder.SetInsertPoint(call);
    callSanitizer(builder, "enterCall", {outer, position});
    if (!call->isTerminator()) {
      builder.SetInsertPoint(call->getNextNode());
      callSanitizer(builder, "leaveCall", outer);
      continue;
    }
    for (llvm::BasicBlock* next : llvm::successors(call)) resumptions.insert(&*next->getFirstInsertionPt());
  }
  for (llvm::Instruction* next : resumptions) {
    llvm::IRBuilder<> builder(next);
    callSanitizer(builder, "leaveCall", outer);
  }
  return outer != nullptr;
}

/// Returns whether the kernel unwinds. Otherwise each `throw` is a fault site of its own.
bool trackThrows(llvm::Function& kernel, FaultSites& faults) {
  llvm::Module& module = *kernel.getParent();
  const llvm::SmallVector<llvm::CallBase*> throws = callsOf(module.getFunction(unwindName));
  for (llvm::CallBase* call : throws) {
    llvm::IRBuilder<> builder(call);
    callSanitizer(builder, "saveCallsOfThrow", {call->getArgOperand(0), faults.position(module, call->getDebugLoc())});
  }
  if (throws.empty()) return false;
  for (llvm::CallBase* site : callsOf(module.getFunction(faultName))) {
    llvm::IRBuilder<> builder(site);
    if (faults.isOfKind(*site, format::Reason::Kind::Exception))
      callSanitizer(builder, "restoreCallsOfThrow", site->getArgOperand(faultPositionOperand + 1));
  }
  return true;
}

}  // namespace

void trackCalls(llvm::Function& kernel, FaultSites& faults) {
  bool hasFrames = false;
  for (llvm::Function* function : sanitizedFunctions(kernel)) hasFrames |= trackCallsOf(*function, faults);
  for (llvm::CallBase* site : callsOf(kernel.getParent()->getFunction(faultName))) faults.addInlinedCallers(*site);
  const bool unwinds = trackThrows(kernel, faults);

  llvm::IRBuilder<> builder(&kernel.getEntryBlock().front());
  llvm::Value* room = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (hasFrames)
    room = builder.CreateAlloca(builder.getInt32Ty(), builder.getInt32(format::mostTracedCalls * (unwinds ? 2 : 1)),
                                "calls");
  builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  callSanitizer(builder, "startCalls", room, SanitizerEffects::Any);
}

}  // namespace rhizome::translator
