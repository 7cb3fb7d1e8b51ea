// Works from the object's symbols, since the compilers differ in which guards a variable has.
#include "translator/host_abi/host_thread_locals.hpp"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Object/ELFObjectFile.h>

#include "translator/support/command_error.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {
namespace {

std::string unqualifiedName(llvm::StringRef symbol) {
  return llvm::StringRef(llvm::demangle(symbol)).rsplit("::").second.split('[').first.str();
}

/// The compilers may mangle the function around a shared variable differently, and then its own name decides.
bool isSharedVariable(llvm::StringRef symbol, const llvm::Module& module) {
  if (const llvm::GlobalVariable* same = module.getNamedGlobal(symbol)) return same->hasAttribute(sharedAttribute);
  return symbol.starts_with("_ZZ") && llvm::any_of(module.globals(), [&](const llvm::GlobalVariable& variable) {
           return variable.hasAttribute(sharedAttribute) &&
                  unqualifiedName(variable.getName()) == unqualifiedName(symbol);
         });
}

}  // namespace

std::vector<ThreadLocal> exportThreadLocals(const llvm::Module& module, const HostObject& object, ObjectEdit& edit) {
  std::vector<ThreadLocal> found;
  for (const llvm::object::ELFSymbolRef& symbol :
       llvm::cast<llvm::object::ELFObjectFileBase>(object.file()).symbols()) {
    if (symbol.getELFType() != llvm::ELF::STT_TLS || symbol.getSize() == 0) continue;
    const llvm::StringRef name = require(symbol.getName(), "a symbol");
    if (isSharedVariable(name, module)) continue;
    const bool isLocal = symbol.getBinding() == llvm::ELF::STB_LOCAL;
    if (isLocal) edit.exported.insert(name);
    found.push_back({name.str() + (isLocal ? edit.suffix : ""), symbol.getSize()});
  }
  return found;
}

llvm::Function* defineThreadLocalLister(std::span<const Unit> units, llvm::Module& glue) {
  llvm::IRBuilder<> builder(glue.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  auto* lister =
      llvm::Function::Create(llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
                             llvm::GlobalValue::InternalLinkage, "rhizome.listThreadLocals", glue);
  lister->setUWTableKind(llvm::UWTableKind::Default);
  auto* add = llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer, builder.getInt64Ty()}, false);
  builder.SetInsertPoint(llvm::BasicBlock::Create(glue.getContext(), "", lister));

  llvm::StringSet<> listed;
  for (const Unit& unit : units) {
    for (const auto& [symbol, size] : unit.threadLocals) {
      if (!listed.insert(symbol).second) continue;
      llvm::GlobalValue* variable = glue.getNamedValue(symbol);  // The host code may need it too.
      if (!variable)
        variable = new llvm::GlobalVariable(glue, builder.getInt8Ty(), false, llvm::GlobalValue::ExternalLinkage,
                                            nullptr, symbol, nullptr, llvm::GlobalValue::GeneralDynamicTLSModel);
      builder.CreateCall(add, lister->getArg(2),
                         {lister->getArg(1), builder.CreateThreadLocalAddress(variable), builder.getInt64(size)});
    }
  }
  builder.CreateRetVoid();
  return lister;
}

}  // namespace rhizome::translator
