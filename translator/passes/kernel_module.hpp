// Copies one kernel, with all that it reaches, into a module of its own.
#pragma once

#include <memory>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct KernelModule {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* kernel;  ///< Has no parameters, and calls the entry on the argument `self`.
};

/// What the host can see, and `alsoKept`, stay external, so that optimisation leaves their form alone.
KernelModule extractKernel(llvm::Function& entry, llvm::StringRef name, llvm::ArrayRef<llvm::GlobalValue*> alsoKept);

KernelModule copyOf(const KernelModule& original);

}  // namespace rhizome::translator
