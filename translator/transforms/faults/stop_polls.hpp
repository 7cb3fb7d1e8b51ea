// Lets the host stop a kernel that is running, for `Options::timeout` and `Options::stop`.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Whether `pollInLoops` would change anything.
bool hasLongLoops(llvm::Function& kernel);

/// Expects legal code, without recursion. Leaves a poll in each cycle that may be long: the work-item counts its turns,
/// and now and then reaches a fault site if the stop flag is raised, another item has failed, or the turns have passed
/// the launch's budget. An inner loop that turns out to be short is counted as a whole before it starts, which keeps
/// its body as it was. That count may use intrinsics.
void pollInLoops(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
