// Runs LLVM's own passes, named as `opt -passes=` names them.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace rhizome::translator {

/// LLVM's -O2, without its vectorizers. Naming it as "default<O2>" would turn them on.
void optimize(llvm::Module& module);

void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline);
void runLlvmPasses(llvm::Function& function, llvm::StringRef pipeline);

}  // namespace rhizome::translator
