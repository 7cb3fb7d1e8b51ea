// Runs LLVM's own passes, named as `opt -passes=` names them.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/IR/PassManager.h>

namespace rhizome::translator {

/// LLVM's -O2, without its vectorizers. Naming it as "default<O2>" would turn them on.
void optimize(llvm::Module& module);

/// Inlines as `optimize` would and puts locals in registers, but leaves loops and comparisons as they were written, for
/// analyses that must see them so.
void inlineCalls(llvm::Module& module);

void runLlvmPasses(llvm::Module& module, llvm::StringRef pipeline);
void runLlvmPasses(llvm::Function& function, llvm::StringRef pipeline);

/// Calls `use` with a manager that has all of LLVM's analyses of functions.
void withAnalyses(llvm::function_ref<void(llvm::FunctionAnalysisManager&)> use);

}  // namespace rhizome::translator
