// Locks, monitors and the guards of statics are made of atomic operations, so they need nothing of their own.
#include "translator/transforms/sanitize/ordering.hpp"

#include "translator/analysis/memory_access.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/synchronization.hpp"
#include "translator/transforms/sanitize/library.hpp"

namespace rhizome::translator {
namespace {

bool isFence(const llvm::Instruction* atomic) { return llvm::isa<llvm::FenceInst>(atomic); }

/// A work-item that ignores the result of `++counter` cannot know who came before it, so that is luck and no order.
/// Like a fence, such an operation still orders what earlier reads have shown.
bool acquiresAsFence(const llvm::Instruction* atomic) { return acquires(atomic) && atomic->use_empty(); }

struct Fences {
  bool release;
  bool acquire;
};

void trackAtomic(llvm::Instruction& atomic, Fences fences) {
  llvm::IRBuilder<> builder(&atomic);
  llvm::SmallVector<llvm::Value*, 2> object;
  if (!isFence(&atomic)) {
    const MemoryAccess access = memoryAccessesOf(atomic).front();
    object = {access.pointer, builder.getInt64(access.size)};
  }
  if (releases(&atomic))
    callSanitizer(builder, isFence(&atomic) ? "releaseFence" : "release", object);
  else if (fences.release && !isFence(&atomic) && !llvm::isa<llvm::LoadInst>(atomic))
    callSanitizer(builder, "writeRelaxed", object);

  builder.SetInsertPoint(atomic.getNextNode());
  if (acquiresAsFence(&atomic)) {
    if (fences.acquire) callSanitizer(builder, "acquireFence");
  } else if (acquires(&atomic)) {
    callSanitizer(builder, "acquire", object);
  } else if (fences.acquire && !atomic.use_empty()) {
    callSanitizer(builder, "readRelaxed", object);
  }
}

void trackBarrier(llvm::Instruction& barrier, bool hasOtherOrder) {
  llvm::IRBuilder<> builder(&barrier);
  if (hasOtherOrder) callSanitizer(builder, "arriveAtBarrier");
  builder.SetInsertPoint(barrier.getNextNode());
  callSanitizer(builder, hasOtherOrder ? "leaveBarrier" : "countBarrier");
}

}  // namespace

bool trackOrdering(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> atomics;
  std::vector<llvm::Instruction*> barriers;
  for (llvm::Function* function : sanitizedFunctions(kernel)) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction); call && calleeName(*call) == barrierName)
        barriers.push_back(&instruction);
      if (instruction.isAtomic() &&
          (isFence(&instruction) || !isInternalPointer(*memoryAccessesOf(instruction).front().pointer)))
        atomics.push_back(&instruction);
    }
  }
  // Without both halves of a hand-over, atomic operations order nothing.
  const bool readsRelaxed =
      llvm::any_of(atomics, [](const llvm::Instruction* one) { return !acquires(one) && !one->use_empty(); });
  const Fences fences{llvm::any_of(atomics, [](const llvm::Instruction* one) { return isFence(one) && releases(one); }),
                      readsRelaxed && llvm::any_of(atomics, acquiresAsFence)};
  const bool acquiresValue =
      llvm::any_of(atomics, [](const llvm::Instruction* one) { return acquires(one) && !one->use_empty(); });
  if (llvm::none_of(atomics, releases) || !(acquiresValue || fences.acquire)) atomics.clear();

  for (llvm::Instruction* atomic : atomics) trackAtomic(*atomic, fences);
  for (llvm::Instruction* barrier : barriers) trackBarrier(*barrier, !atomics.empty());
  llvm::IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  callSanitizer(builder, "startClock");
  return !atomics.empty() || !barriers.empty();
}

}  // namespace rhizome::translator
