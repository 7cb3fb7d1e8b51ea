// Such an iterator is one pointer, to its node. The read is volatile, so that LLVM keeps it.
#include "translator/transforms/sanitize/iterator_checks.hpp"

#include "translator/support/libstdcxx.hpp"
#include "translator/transforms/sanitize/library.hpp"

namespace rhizome::translator {
namespace {

constexpr llvm::StringLiteral treeNodeMetadata = "rhizome.tree";
constexpr llvm::StringLiteral listNodeMetadata = "rhizome.list";

}  // namespace

void markIteratorUse(llvm::Function& function) {
  const bool isOfTree = libstdcxx::dereferencesTreeIterator(function.getName());
  if (!isOfTree && !libstdcxx::dereferencesListIterator(function.getName())) return;
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  if (llvm::DISubprogram* source = function.getSubprogram())
    builder.SetCurrentDebugLocation(llvm::DILocation::get(function.getContext(), 0, 0, source));
  llvm::Value* node = builder.CreateLoad(builder.getPtrTy(), function.getArg(0));
  builder.CreateLoad(builder.getInt8Ty(), node, /*isVolatile=*/true)
      ->setMetadata(isOfTree ? treeNodeMetadata : listNodeMetadata, llvm::MDNode::get(function.getContext(), {}));
}

void checkIterators(llvm::Function& function, FaultSites& faults) {
  for (llvm::LoadInst* read : instructionsIn<llvm::LoadInst>(function)) {
    const bool isOfTree = read->hasMetadata(treeNodeMetadata);
    if (!isOfTree && !read->hasMetadata(listNodeMetadata)) continue;
    llvm::IRBuilder<> builder(read);
    callSanitizer(builder, isOfTree ? "checkTreeNode" : "checkListNode",
                  {read->getPointerOperand(), faults.position(*function.getParent(), read->getDebugLoc())},
                  SanitizerEffects::Any);
    read->eraseFromParent();
  }
}

}  // namespace rhizome::translator
