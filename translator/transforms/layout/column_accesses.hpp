// Rewrites accesses so that switches choose between the original and a column. The driver folds each choice.
#pragma once

#include "translator/transforms/layout/layout_plan.hpp"

namespace rhizome::translator {

/// Expects the inputs and switches of `columns` to be numbered. `skipped` is as in `format::DerivedArray`.
void useColumns(llvm::ArrayRef<PlannedColumn> columns, std::uint32_t skipped);

}  // namespace rhizome::translator
