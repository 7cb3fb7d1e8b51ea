// Checks each access of memory for overruns, dead memory and races. How depends on its base pointer:
//
//   a local that stays in its function    against that local's size
//   a shared variable that is only read   against its size
//   any other                             by "stdlib-cl/sanitizer", unless it is a read within a read-only block
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects code that is only inlined, since optimisation adds and removes accesses, and no `byval` argument. Leaves a
/// check before each access, and in the block map each local whose address escapes.
void checkAccesses(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
