// Makes a kernel's guarded version, which runs when an indexed pointer leads into memory whose extent the host does not
// know. Each access is checked against the range that its base pointer lies in ("format/heap.hpp"). A computed pointer
// is also checked when it is stored or passed on, since its base is lost from then on.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects IR that is only inlined, since optimisation may compute addresses that the source does not. Leaves a check
/// and a fault site before each access.
void guardPointers(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
