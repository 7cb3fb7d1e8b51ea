// Keeps the meaning of `noexcept` in a kernel that does not unwind.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects fault positions, and no handler that ends an exception. Leaves a fault site in place of each `throw` that
/// would end in `std::terminate`. Calls from `noexcept` code go to copies of their callees, so nothing is tested at run
/// time.
void faultAtForbiddenThrows(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
