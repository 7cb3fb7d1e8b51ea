// Estimates how each value changes from one work-item to the next in dimension 0, which decides whether their memory
// accesses coalesce. Only speed depends on the answers.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

enum class ItemStride : std::uint8_t { Zero, One, Other };

class ItemStrides {
 public:
  explicit ItemStrides(const llvm::Function& kernel);

  [[nodiscard]] ItemStride of(const llvm::Value& value) const { return strides_.lookup(&value); }

 private:
  [[nodiscard]] ItemStride fromOperands(const llvm::Instruction& instruction) const;

  llvm::DenseMap<const llvm::Value*, ItemStride> strides_;
};

}  // namespace rhizome::translator
