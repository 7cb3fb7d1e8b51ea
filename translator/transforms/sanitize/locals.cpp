// A local without lifetime markers lives until its function ends.
#include "translator/transforms/sanitize/locals.hpp"

#include "format/arena.hpp"
#include "translator/transforms/sanitize/library.hpp"

namespace rhizome::translator {
namespace {

llvm::SmallVector<llvm::IntrinsicInst*> lifetimeMarkersOf(llvm::AllocaInst& local) {
  llvm::SmallVector<llvm::IntrinsicInst*> markers;
  for (llvm::User* user : local.users())
    if (auto* marker = llvm::dyn_cast<llvm::IntrinsicInst>(user); marker && marker->isLifetimeStartOrEnd())
      markers.push_back(marker);
  return markers;
}

bool isStart(const llvm::IntrinsicInst* marker) { return marker->getIntrinsicID() == llvm::Intrinsic::lifetime_start; }

/// A length that is absurd stays so, and fills the stack.
llvm::Value* sizeOf(llvm::AllocaInst& local, llvm::IRBuilderBase& builder) {
  constexpr std::uint64_t mostElements = std::uint64_t{1} << 32;
  llvm::Value* count = builder.CreateZExt(local.getArraySize(), builder.getInt64Ty());
  if (!llvm::isa<llvm::Constant>(count))
    count = builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, count, builder.getInt64(mostElements));
  return builder.CreateMul(count, builder.getInt64(local.getDataLayout().getTypeAllocSize(local.getAllocatedType())));
}

}  // namespace

llvm::ConstantInt* declarationOf(llvm::AllocaInst& local, FaultSites& faults) {
  llvm::Module& module = *local.getModule();
  for (const llvm::IntrinsicInst* marker : lifetimeMarkersOf(local))
    if (isStart(marker)) return faults.position(module, marker->getDebugLoc());
  llvm::DISubprogram* function = local.getFunction()->getSubprogram();
  const bool hasLine = local.getDebugLoc() || !function;
  return faults.position(
      module, hasLine ? local.getDebugLoc().get() : llvm::DILocation::get(module.getContext(), 0, 0, function));
}

void mapLocal(llvm::AllocaInst& local, FaultSites& faults) {
  llvm::Function& function = *local.getFunction();
  const bool isFixed = local.isStaticAlloca();
  llvm::Value* declaration = declarationOf(local, faults);
  const llvm::SmallVector<llvm::IntrinsicInst*> markers = lifetimeMarkersOf(local);

  llvm::IRBuilder<> builder(&local);
  const llvm::Align alignment = std::max(local.getAlign(), llvm::Align(format::granule));
  llvm::Value* size = sizeOf(local, builder);
  llvm::Value* room = builder.CreateAdd(builder.CreateAnd(size, -format::granule),
                                        builder.getInt64(alignment.value() + format::granule));
  llvm::AllocaInst* padded = builder.CreateAlloca(builder.getInt8Ty(), room);
  padded->setAlignment(alignment);
  padded->takeName(&local);
  // Fixed locals must stay at the start of their function.
  if (isFixed) {
    padded->moveBefore(&function.getEntryBlock().front());
    builder.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  }
  llvm::Value* start = builder.CreatePtrAdd(padded, builder.getInt64(alignment.value()));

  const auto mark = [&](llvm::StringRef event) { callSanitizer(builder, event, {start, size, declaration}); };
  if (llvm::none_of(markers, isStart)) {
    mark("beginLocal");
    for (llvm::BasicBlock& block : function) {
      builder.SetInsertPoint(block.getTerminator());
      if (isFixed && llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(block.getTerminator())) mark("endLocal");
    }
  }
  for (llvm::IntrinsicInst* marker : markers) {
    builder.SetInsertPoint(marker);
    mark(isStart(marker) ? "beginLocal" : "endLocal");
    marker->eraseFromParent();
  }
  local.replaceAllUsesWith(start);
  local.eraseFromParent();
}

}  // namespace rhizome::translator
