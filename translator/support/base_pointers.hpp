// Traces an address back to its base: the pointer that it was computed from.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Whether an integer is a pointer's value, perhaps with an offset added or with low bits masked off.
bool isAddress(llvm::Value* value);

/// Serves one function, to which it may add instructions.
class BasePointers {
 public:
  /// Following a pointer that was made from an integer takes guesses, and may end at an integer.
  enum class Integers : std::uint8_t { Follow, Stop };

  explicit BasePointers(Integers integers) : integers_(integers) {}

  llvm::Value* of(llvm::Value* value);

 private:
  llvm::Value* ofInteger(llvm::Value* value);
  llvm::Value* ofPhi(llvm::PHINode& phi);

  Integers integers_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> bases_;
};

}  // namespace rhizome::translator
