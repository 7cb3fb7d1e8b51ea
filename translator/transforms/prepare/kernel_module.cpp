// The entry `detail::enter<Kernel>(self)` becomes a function without parameters that reads the argument `self`.
#include "translator/transforms/prepare/kernel_module.hpp"

#include "translator/analysis/reachability.hpp"
#include "translator/analysis/vtables.hpp"
#include "translator/support/cloning.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/errors.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// Whether the host, or other work-items, can see `global`. Any vtable counts, since a constant that all kernels share,
/// such as `std::cout`, must point to the same copy in each.
bool isSeenOutside(const llvm::GlobalValue& global) {
  const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
  return variable && (isVtable(*variable) || isCopiedFromHost(*variable) || variable->hasAttribute(sharedAttribute) ||
                      !metadataString(*variable, hostSymbolMetadata).empty());
}

llvm::Function* wrapEntry(llvm::Function& entry, std::string name) {
  if (entry.arg_empty()) throw InternalError("the kernel has no object, or has been extracted already");
  // A closure is named after its file and line, and the emitter would drop whatever follows a dot.
  std::ranges::replace(name, '.', '_');
  llvm::IRBuilder<> builder(entry.getContext());
  auto* kernel = llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), false),
                                        llvm::GlobalValue::ExternalLinkage, name, entry.getParent());
  kernel->addFnAttr(kernelAttribute);
  kernel->splice(kernel->begin(), &entry);
  kernel->setSubprogram(entry.getSubprogram());
  if (entry.hasPersonalityFn()) kernel->setPersonalityFn(entry.getPersonalityFn());

  builder.SetInsertPoint(kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  auto* self = llvm::cast<llvm::CallInst>(readArgument(builder, "self", builder.getPtrTy()));
  // `dereferenceable` lets LLVM hoist loads of the object's fields out of loops and branches.
  self->setAttributes(llvm::AttributeList::get(entry.getContext(), {}, entry.getAttributes().getParamAttrs(0), {}));
  entry.getArg(0)->replaceAllUsesWith(self);
  entry.eraseFromParent();

  // Inlining `gpuMethod` and its like into the kernel helps both the driver's optimiser and the reader.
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
  std::unique_ptr<llvm::Module> module = cloneGlobals(*entry.getParent(), needed, copies);

  for (llvm::GlobalValue* original : needed) {
    auto* copy = llvm::cast<llvm::GlobalValue>(copies[original]);

    const bool staysExternal = copy->isDeclaration() || isSeenOutside(*copy) || llvm::is_contained(alsoKept, original);
    copy->setLinkage(staysExternal ? llvm::GlobalValue::ExternalLinkage : llvm::GlobalValue::InternalLinkage);
  }

  llvm::Function* kernel = wrapEntry(*llvm::cast<llvm::Function>(copies[&entry]), name.str());
  return {std::move(module), kernel};
}

}  // namespace rhizome::translator
