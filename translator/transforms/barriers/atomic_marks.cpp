// Adds a call of the device library before each atomic operation that may be on one of the host's objects.
#include "translator/transforms/barriers/atomic_marks.hpp"

#include "format/marks.hpp"
#include "translator/analysis/memory_access.hpp"
#include "translator/analysis/reachability.hpp"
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

/// Whether `object` never returns to the host: a local, a shared variable, or the launch's header, arena or marks.
bool isInternalToLaunch(const llvm::Value* object) {
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(object))
    return variable->hasAttribute(sharedAttribute);
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(object))
    return llvm::is_contained({"arg.arena", "arg.marks", "arg.printedBytes"}, calleeName(*call));
  return llvm::isa<llvm::AllocaInst, llvm::ConstantExpr>(object);
}

}  // namespace

void markAtomics(llvm::Module& module) {
  llvm::Function& markAtomic = supportFunction(module, "support.markAtomic");
  for (llvm::Function& function : module) {
    if (isAllocator(function) || function.hasFnAttribute(llvm::Attribute::DisableSanitizerInstrumentation)) continue;
    for (llvm::Instruction* atomic : instructionsIn<llvm::Instruction>(function)) {
      if (!atomic->isAtomic() || llvm::isa<llvm::FenceInst>(atomic)) continue;
      const MemoryAccess access = memoryAccessesOf(*atomic).front();
      llvm::SmallVector<const llvm::Value*> objects;
      llvm::getUnderlyingObjects(access.pointer, objects);
      if (llvm::all_of(objects, isInternalToLaunch)) continue;
      llvm::IRBuilder<> builder(atomic);
      builder.CreateCall(&markAtomic, {builder.CreatePtrToInt(access.pointer, builder.getInt64Ty()),
                                       builder.getInt32(markOf(*atomic) | access.size << format::markSizeShift)});
    }
  }
}

}  // namespace rhizome::translator
