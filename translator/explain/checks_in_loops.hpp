// Finds the checks that a version of a kernel repeats in each iteration of a loop.
#pragma once

#include "format/catalog.hpp"
#include "translator/explain/lines.hpp"

namespace rhizome::translator {

/// Expects optimised code that still has its fault sites.
Findings findChecksInLoops(llvm::Function& kernel, const format::Catalog& catalog);

}  // namespace rhizome::translator
