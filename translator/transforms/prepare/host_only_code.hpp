// Refuses code that cannot run on a device, at the user's line and with the calls that lead there.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects a module that holds only what `entries` reach. Throws `UserError` if direct calls lead from one of them to
/// such code, with every line at which they do. Code that only an indirect call could reach may never run, so it
/// becomes a fault site.
void refuseHostOnlyCode(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, FaultSites& faults);

/// For each of `entries`, the text that `refuseHostOnlyCode` would throw for it alone, or none. Changes nothing.
std::vector<std::string> findHostOnlyErrors(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries);

}  // namespace rhizome::translator
