// Recognises vtables by their mangled names.
#include "translator/analysis/vtables.hpp"

#include "translator/support/clang_names.hpp"
#include "translator/support/conventions.hpp"

namespace rhizome::translator {

bool isVtable(const llvm::GlobalValue& variable) {
  return variable.getName().starts_with("_ZTV") || variable.getName().starts_with("_ZTC");
}

llvm::SmallVector<llvm::GlobalValue*> hostVtables(llvm::Module& module) {
  llvm::SmallVector<llvm::GlobalValue*> vtables;
  for (llvm::GlobalVariable& variable : module.globals())
    if (isVtable(variable) && variable.hasInitializer() && !metadataString(variable, hostSymbolMetadata).empty())
      vtables.push_back(&variable);
  return vtables;
}

bool readsVtables(const GlobalSet& code) {
  return llvm::any_of(code, [](llvm::GlobalValue* global) {
    auto* function = llvm::dyn_cast<llvm::Function>(global);
    return function && llvm::any_of(llvm::instructions(*function), clang_names::isVtableLoad);
  });
}

}  // namespace rhizome::translator
