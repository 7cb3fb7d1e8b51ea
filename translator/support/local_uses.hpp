// Tells the locals that cannot be misused from those that the sanitizer must check. Promoting one of the latter to
// registers would erase an overrun of it, or a use after its scope.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

struct LocalUses {
  bool escapes = false;     ///< Its address goes out of sight, or may be used after its scope.
  bool isMixed = false;     ///< A phi or a select may yield it or another object.
  bool mayOverrun = false;  ///< Some offset or length is not a constant within it.
};

llvm::MapVector<llvm::AllocaInst*, LocalUses> findLocalUses(llvm::Function& function);

/// LLVM's SROA. In a function with the attribute `sanitize_address` it leaves the locals that could be misused.
struct PromoteLocals : llvm::PassInfoMixin<PromoteLocals> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);
};

}  // namespace rhizome::translator
