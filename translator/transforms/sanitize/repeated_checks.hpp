// A second check of the same access finds nothing new, unless the work-item has synchronized or freed in between.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects checked accesses. In a loop that does neither, leaves each check of an address that is unlikely to change
/// under a test of whether it has.
void skipRepeatedChecks(llvm::Function& function);

}  // namespace rhizome::translator
