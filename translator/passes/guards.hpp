// Makes a kernel's guarded version, which runs when an indexed pointer leads into memory of unknown extent. Each access
// is checked against the range that its base pointer lies in ("format/heap.hpp"). So is each computed pointer that is
// stored or passed on, since its base is then out of sight.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Expects IR that has not been optimised beyond inlining, so that it computes no address that the source does not.
void guardPointers(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
