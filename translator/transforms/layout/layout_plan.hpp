// Decides which columns an array gets ("format/derived.hpp"), and which accesses use them.
#pragma once

#include "translator/transforms/layout/array_accesses.hpp"

namespace rhizome::translator {

/// An access that can use a column.
struct ColumnUse {
  llvm::Instruction* instruction;
  llvm::TrackingVH<llvm::Value> index;
  llvm::TrackingVH<llvm::Value> rowOffset = {};  ///< In bytes, for `Rows`.
  llvm::Instruction* pointerLoad = nullptr;      ///< That found the object, for one of its fields.
};

struct PlannedColumn {
  format::Column column;
  std::string name;
  std::vector<ColumnUse> uses = {};
};

struct LayoutPlan {
  /// Each comes after those that it names, and the `Range`s come last. Inputs and switches are not yet numbered.
  std::vector<PlannedColumn> columns;
  /// Why the fields of an array of structs stay where they are; empty if they do not, or if it is no such array.
  std::string obstacle;
};

/// May split loads from rows, and add the instructions that compute their offsets.
LayoutPlan planLayout(llvm::Function& kernel, const InputArray& array, const format::Catalog& catalog);

}  // namespace rhizome::translator
