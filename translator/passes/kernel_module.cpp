#include "translator/passes/kernel_module.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// By the host, or by other work-items.
bool isSeenOutside(const llvm::GlobalValue& global) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  return variable && (travels(*variable) || variable->hasAttribute(sharedAttribute) ||
                      !noteOf(*variable, hostSymbolMetadata).empty());
}

llvm::Function* wrapEntry(llvm::Function& entry, llvm::StringRef name) {
  llvm::IRBuilder<> builder(entry.getContext());
  auto* kernel = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                        llvm::GlobalValue::ExternalLinkage, name, entry.getParent());
  kernel->splice(kernel->begin(), &entry);
  kernel->setSubprogram(entry.getSubprogram());
  if (entry.hasPersonalityFn()) kernel->setPersonalityFn(entry.getPersonalityFn());

  builder.SetInsertPoint(kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto* self = llvm::cast<llvm::CallInst>(readArgument(builder, "self", builder.getPtrTy()));
  // That the whole object may be read lets LLVM lift loads of its fields out of loops and branches.
  self->setAttributes(llvm::AttributeList::get(entry.getContext(), {}, entry.getAttributes().getParamAttrs(0), {}));
  entry.getArg(0)->replaceAllUsesWith(self);
  entry.eraseFromParent();

  // One function for the kernel's top level gives the driver, and the reader, the whole picture.
  for (llvm::CallBase* call : instructionsIn<llvm::CallBase>(*kernel))
    if (llvm::Function* callee = call->getCalledFunction(); callee && callee->hasOneUse() && !callee->isDeclaration())
      call->addFnAttr(llvm::Attribute::AlwaysInline);
  return kernel;
}

}  // namespace

KernelModule extractKernel(llvm::Function& entry, llvm::StringRef name, llvm::ArrayRef<llvm::GlobalValue*> alsoKept) {
  llvm::SmallVector<llvm::GlobalValue*> roots(alsoKept);
  roots.push_back(&entry);
  const GlobalSet needed = reachableFrom(roots);

  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(
      *entry.getParent(), copies,
      [&](const llvm::GlobalValue* global) { return needed.contains(const_cast<llvm::GlobalValue*>(global)); });
  GlobalSet kept;
  for (llvm::GlobalValue* original : needed) {
    auto* copy = llvm::cast<llvm::GlobalValue>(copies[original]);
    kept.insert(copy);
    const bool staysExternal = copy->isDeclaration() || isSeenOutside(*copy) || llvm::is_contained(alsoKept, original);
    copy->setLinkage(staysExternal ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
  }
  keepOnly(*module, kept);
  llvm::Function* kernel = wrapEntry(*llvm::cast<llvm::Function>(copies[&entry]), name);
  return {std::move(module), kernel};
}

KernelModule copyOf(const KernelModule& original) {
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(*original.module);
  llvm::Function* kernel = module->getFunction(original.kernel->getName());
  return {std::move(module), kernel};
}

}  // namespace rhizome::translator
