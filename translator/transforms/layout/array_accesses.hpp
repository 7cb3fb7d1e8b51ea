// Finds the arrays that a kernel's inputs point to, and which field of which element each access means.
#pragma once

#include "format/catalog.hpp"
#include "translator/transforms/layout/element_indices.hpp"

namespace rhizome::translator {

struct ElementAccess {
  llvm::Instruction* instruction;  ///< A plain load or store of 1, 2, 4 or 8 aligned bytes.
  llvm::TrackingVH<llvm::Value> index;
  std::uint64_t offset;
  std::uint64_t size;

  [[nodiscard]] bool isWrite() const { return llvm::isa<llvm::StoreInst>(instruction); }
  [[nodiscard]] bool overlaps(const ElementAccess& other) const {
    return offset < other.offset + other.size && other.offset < offset + size;
  }
};

struct InputArray {
  std::string name;
  std::uint32_t pointer = 0;         ///< The input.
  std::uint32_t end = format::none;  ///< The input, if it is a vector and the kernel has one for its end.
  format::TypeId element = format::none;
  std::uint64_t stride = 0;
  bool isWritten = false;
  std::vector<ElementAccess> accesses = {};
  /// For a written array: an instruction that may access it, but is not in the list. If there is one, nothing is known
  /// of any field.
  const llvm::Instruction* untraced = nullptr;
};

/// Expects a kernel that assumes no overlap, with its `effects`. Splits the accesses that cover several fields, and
/// adds the instructions that compute indices.
std::vector<InputArray> findInputArrays(llvm::Function& kernel, const format::Effects& effects,
                                        const format::Catalog& catalog, format::TypeId kernelType);

/// The index of the input, if `value` is one.
std::optional<std::uint32_t> inputReadBy(const llvm::Value* value);

/// Whether `access` is a plain load or store of 1, 2, 4 or 8 aligned bytes.
bool isWordAccess(llvm::Instruction& access);

}  // namespace rhizome::translator
