// Copies one kernel, with all that it reaches, into a module of its own.
#pragma once

#include <memory>

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct KernelModule {
  std::unique_ptr<llvm::Module> module;
  llvm::Function* kernel;  ///< Has no parameters, and calls the entry on the argument `self`.
};

/// Expects the prepared program, which it leaves unchanged. In the copy, all is internal except `alsoKept` and the
/// variables that the host or other work-items see, so that LLVM may change the rest freely.
KernelModule extractKernel(llvm::Function& entry, llvm::StringRef name, llvm::ArrayRef<llvm::GlobalValue*> alsoKept);

}  // namespace rhizome::translator
