// Variables that several lists of values share, since only one of the lists is in use at a time.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct Registers {
  /// Which register holds each of a list of values. Adds those that are lacking to `types`.
  llvm::SmallVector<unsigned> assign(llvm::ArrayRef<llvm::Type*> wanted) {
    llvm::SmallVector<unsigned> chosen;
    for (llvm::Type* type : wanted) {
      unsigned index = 0;
      while (index < types.size() && (types[index] != type || llvm::is_contained(chosen, index))) ++index;
      if (index == types.size()) types.push_back(type);
      chosen.push_back(index);
    }
    return chosen;
  }

  void declare(llvm::Function& function, const llvm::Twine& name) {
    for (llvm::Type* type : types)
      variables.push_back(new llvm::AllocaInst(type, 0, name, function.getEntryBlock().begin()));
  }

  /// Keeps the old values from being live around a loop.
  void clear(llvm::IRBuilderBase& builder) const {
    for (llvm::AllocaInst* variable : variables)
      builder.CreateStore(llvm::PoisonValue::get(variable->getAllocatedType()), variable);
  }

  llvm::SmallVector<llvm::Type*> types;
  llvm::SmallVector<llvm::AllocaInst*> variables;
};

}  // namespace rhizome::translator
