// Strips linkage, comdats and target attributes, so that LLVM may inline and optimise across the whole program.
#include "translator/transforms/prepare/host_details.hpp"

#include <llvm/IR/AttributeMask.h>

#include "translator/analysis/reachability.hpp"
#include "translator/support/conventions.hpp"
#include "translator/support/rewriting.hpp"

namespace rhizome::translator {
namespace {

/// LLVM refuses to inline between functions whose target attributes differ.
void dropTargetAttributes(llvm::Function& function) {
  llvm::AttributeMask unwanted;
  for (const llvm::Attribute& attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && !attribute.getKindAsString().starts_with("rhizome"))
      unwanted.addAttribute(attribute.getKindAsString());
  unwanted.addAttribute(llvm::Attribute::OptimizeNone);
  function.removeFnAttrs(unwanted);
}

void makeDefinitive(llvm::GlobalObject& object) {
  object.setComdat(nullptr);
  object.setVisibility(llvm::GlobalValue::DefaultVisibility);
  if (!object.hasLocalLinkage() && !object.hasAppendingLinkage()) object.setLinkage(llvm::GlobalValue::ExternalLinkage);
  if (!object.hasName()) object.setName("constant");
}

/// `thread_local` variables are the work-item's own, and are read without taking an address.
void useItemVariablesDirectly(llvm::Module& module) {
  for (llvm::CallBase* call : callsOf(module.getFunction("llvm.threadlocal.address.p0"))) {
    call->replaceAllUsesWith(call->getArgOperand(0));
    call->eraseFromParent();
  }
}

}  // namespace

void dropHostDetails(llvm::Module& module) {
  module.setModuleInlineAsm("");
  for (llvm::GlobalAlias& alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (variable.hasAppendingLinkage()) variable.eraseFromParent();  // Lists of constructors and annotations.
  }
  for (llvm::GlobalObject& object : module.global_objects()) makeDefinitive(object);
  for (llvm::Function& function : module) {
    dropTargetAttributes(function);
    const llvm::StringRef name = function.getName();
    if (name.starts_with(argumentPrefix) || name.starts_with("cl.get_")) markPure(function);
  }
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.hasAttribute(sharedAttribute))
      variable.setThreadLocal(false);
    else if (!isCopiedFromHost(variable))
      continue;
    variable.setLinkage(llvm::GlobalValue::ExternalLinkage);
    variable.setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::None);
    variable.setExternallyInitialized(true);
  }
  useItemVariablesDirectly(module);
}

}  // namespace rhizome::translator
