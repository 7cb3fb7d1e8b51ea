// Tells the sanitizer's clocks of each barrier, fence and atomic operation that orders other accesses.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects checked accesses. Leaves calls around each such operation, and one that starts the work-item's clock.
/// Returns whether there were any of the former.
bool trackOrdering(llvm::Function& kernel);

}  // namespace rhizome::translator
