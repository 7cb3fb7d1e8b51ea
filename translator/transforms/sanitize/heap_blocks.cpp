// The allocator's functions have gained a last parameter for the position, which the sanitizer's do without.
#include "translator/transforms/sanitize/heap_blocks.hpp"

#include "translator/analysis/allocator_calls.hpp"
#include "translator/transforms/sanitize/library.hpp"

namespace rhizome::translator {
namespace {

/// Returns the function that empties the quarantine, if `call` is a release.
llvm::StringRef trackBlockOf(llvm::CallBase& call) {
  llvm::IRBuilder<> builder(&call);
  const bool isShared = isCallOf(call, AllocatorEntry::ReleaseInArena);
  if (isShared || isCallOf(call, AllocatorEntry::ReleaseForItem)) {
    const llvm::SmallVector<llvm::Value*> arguments(call.args());
    if (isShared)
      callSanitizer(builder, "freeSharedBlock", llvm::ArrayRef(arguments).slice(1, 3), SanitizerEffects::Any);
    else
      callSanitizer(builder, "freeItemBlock", arguments.front(), SanitizerEffects::Any);
    call.eraseFromParent();
    return isShared ? "drainSharedBlocks" : "drainItemBlocks";
  }
  if (call.isTerminator()) return "";
  builder.SetInsertPoint(call.getParent(), std::next(call.getIterator()));
  if (isCallOf(call, AllocatorEntry::AllocateInArena)) callSanitizer(builder, "beginSharedBlock", &call);
  if (isCallOf(call, AllocatorEntry::AllocateForItem)) callSanitizer(builder, "beginItemBlock", &call);
  return "";
}

}  // namespace

void trackHeapBlocks(llvm::Function& kernel) {
  std::set<llvm::StringRef> drains;
  for (llvm::Function* function : sanitizedFunctions(kernel))
    for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*function)) drains.insert(trackBlockOf(*call));
  drains.erase("");
  for (llvm::ReturnInst* end : instructionsIn<llvm::ReturnInst>(kernel)) {
    llvm::IRBuilder<> builder(end);
    for (const llvm::StringRef drain : drains) callSanitizer(builder, drain, {}, SanitizerEffects::Any);
  }
}

}  // namespace rhizome::translator
