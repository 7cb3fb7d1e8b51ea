// Decides which vtables a kernel needs. An object from the host may be of any class in the program, even one that the
// kernel never names.
#pragma once

#include "translator/analysis/reachability.hpp"

namespace rhizome::translator {

/// Whether `variable` is a vtable, or one of those used while a class with virtual bases is constructed.
bool isVtable(const llvm::GlobalValue& variable);

/// The vtables that the host's objects may point to.
llvm::SmallVector<llvm::GlobalValue*> hostVtables(llvm::Module& module);

/// Whether any of `code`, as Clang wrote it, follows an object's vtable pointer.
bool readsVtables(const GlobalSet& code);

}  // namespace rhizome::translator
