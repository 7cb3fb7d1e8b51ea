// Copies modules, or parts of them.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// A module with copies of `globals` alone, which must refer to no others. Unlike with `llvm::CloneModule`, the cost
/// hardly grows with the rest of `source`. `copies` receives the copy of each value.
std::unique_ptr<llvm::Module> cloneGlobals(const llvm::Module& source,
                                           const llvm::SetVector<llvm::GlobalValue*>& globals,
                                           llvm::ValueToValueMapTy& copies);

/// Bitcode is the only way to move a module to another `LLVMContext`.
std::string toBitcode(const llvm::Module& module);
std::unique_ptr<llvm::Module> fromBitcode(llvm::StringRef bitcode, llvm::LLVMContext& context);

/// For comparing modules. It leaves out what other code in the same file decides: the order of the functions, the
/// numbers in the names of literals, and which of two equal structs lends its name.
std::string canonicalBitcode(const llvm::Module& module);

}  // namespace rhizome::translator
