// Lets a work-group leave together when one of its items has failed.
#pragma once

#include "translator/passes/fault_sites.hpp"

namespace rhizome::translator {

/// An item that returns early must not leave the others at a barrier, and cannot know at which they will wait. So all
/// barriers and returns become one barrier in a loop, after which the group either leaves or each item resumes:
///
///   for (step = start;;) { run to the next barrier or return; barrier(); if (any has returned) return; }
///
/// Expects every barrier in `kernel`, and faults lowered to returns.
void meetAtOneBarrier(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
