// Turns pointers into an array back into indices.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// The values from which `pointer` is made by arithmetic, phis and selects.
llvm::SmallVector<const llvm::Value*> rootsOf(const llvm::Value& pointer);

/// How far a pointer is from its root: `index` elements, and then `offset` bytes into that one.
struct ElementIndex {
  llvm::TrackingVH<llvm::Value> index;
  std::uint64_t offset;
};

class ElementIndices {
 public:
  explicit ElementIndices(std::uint64_t stride) : stride_(static_cast<std::int64_t>(stride)) {}

  /// Adds the instructions that compute the index. Gives nothing if the offset is not constant. All roots of `pointer`
  /// must be the same address.
  std::optional<ElementIndex> of(llvm::Value& pointer);

 private:
  std::optional<ElementIndex> ofStep(llvm::GetElementPtrInst& step);
  ElementIndex ofChoice(llvm::Instruction& choice);
  /// Whether `pointer`, and every pointer that it is made from, leads to the start of an element.
  [[nodiscard]] bool movesByElements(llvm::Value& pointer) const;

  std::int64_t stride_;
  llvm::DenseMap<const llvm::Value*, std::optional<ElementIndex>> known_;
};

}  // namespace rhizome::translator
