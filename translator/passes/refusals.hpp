// Refuses code that cannot run on a device, at the user's line and with the calls that lead there.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// Throws `UserError` if direct calls lead from one of `entries` to such code. Where only a dispatcher could lead
/// there, a fault takes its place. Expects a module that holds only what the entries reach.
void refuseHostOnlyCode(llvm::Module& module, llvm::ArrayRef<llvm::Function*> entries, FaultSites& faults);

}  // namespace rhizome::translator
