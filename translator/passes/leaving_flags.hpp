// The shared flags by which an item tells its group, across a barrier, that all must leave.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Barriers use two flags in turn, since one item may set the next while another still reads the last.
class LeavingFlags {
 public:
  /// Adds the flags, and the code that clears them before `start`, which ends in a barrier.
  explicit LeavingFlags(llvm::Instruction& start);

  /// `turn` is 0 or 1, in 32 bits.
  void raise(llvm::IRBuilderBase& builder, llvm::Value* turn) const;
  llvm::Value* isRaised(llvm::IRBuilderBase& builder, llvm::Value* turn) const;

 private:
  llvm::GlobalVariable* flags_;
};

}  // namespace rhizome::translator
