#include "translator/passes/atomic_marks.hpp"

#include "format/marks.hpp"
#include "translator/analysis/reachability.hpp"
#include "translator/analysis/touches.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

format::Mark markOf(const llvm::Instruction& atomic) {
  if (llvm::isa<llvm::LoadInst>(atomic)) return format::loadMark;
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
  if (!update || !update->use_empty()) return format::otherMark;
  switch (update->getOperation()) {
    case llvm::AtomicRMWInst::Add:
    case llvm::AtomicRMWInst::Sub: return format::integerSumMark;
    case llvm::AtomicRMWInst::FAdd:
    case llvm::AtomicRMWInst::FSub: return format::realSumMark;
    default: return format::otherMark;
  }
}

/// Locals, shared variables, and the launch's own header, arena and marks.
bool isLaunchsOwn(const llvm::Value* object) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object))
    return variable->hasAttribute(sharedAttribute);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(object))
    return calleeName(*call) == "arg.arena" || calleeName(*call) == "arg.marks";
  return llvm::isa<llvm::AllocaInst, llvm::ConstantExpr>(object);
}

}  // namespace

void markAtomics(llvm::Module& module) {
  llvm::Function& markAtomic = supportFunction(module, "support.markAtomic");
  for (llvm::Function& function : module) {
    if (isAllocator(function)) continue;
    for (llvm::Instruction* atomic : instructionsIn<llvm::Instruction>(function)) {
      if (!atomic->isAtomic() || llvm::isa<llvm::FenceInst>(atomic)) continue;
      const Touch touch = touchesOf(*atomic).front();
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(touch.pointer, objects);
      if (llvm::all_of(objects, isLaunchsOwn)) continue;
      llvm::IRBuilder<> builder(atomic);
      builder.CreateCall(&markAtomic, {builder.CreatePtrToInt(touch.pointer, builder.getInt64Ty()),
                                       builder.getInt32(markOf(*atomic) | touch.size << format::markSizeShift)});
    }
  }
}

}  // namespace rhizome::translator
