// The shared flags by which a work-item tells its group, across a barrier, that all must exit.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Successive barriers alternate between two flags, since one work-item may set the next while another still reads the
/// last.
class ExitFlags {
 public:
  /// Adds the flags, and before `start` the code that clears them and a barrier.
  explicit ExitFlags(llvm::Instruction& start);

  /// `parity` is a 32-bit 0 or 1, and picks the flag.
  void raise(llvm::IRBuilderBase& builder, llvm::Value* parity) const;
  llvm::Value* isRaised(llvm::IRBuilderBase& builder, llvm::Value* parity) const;

 private:
  llvm::GlobalVariable* flags_;
};

}  // namespace rhizome::translator
