// Rewrites accesses so that switches choose between the original and a column. The driver folds each choice.
#pragma once

#include "translator/transforms/layout/layout_plan.hpp"

namespace rhizome::translator {

/// Expects the inputs and switches of `columns` to be numbered.
void useColumns(llvm::ArrayRef<PlannedColumn> columns, const format::DerivedArray& array);

}  // namespace rhizome::translator
