// Lets a work-group exit together when one work-item has failed, even if its barriers are not uniform.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// A work-item that returns early must not leave the others at a barrier, and cannot know at which one they will wait.
/// So all barriers and returns become one barrier in a loop:
///
///   for (step = start;;) { run to the next barrier or return; barrier(); if (any has returned) return; }
///
/// Expects every barrier to be in `kernel`, and faults lowered to returns. Leaves one return.
void lowerDivergentExits(llvm::Function& kernel, FaultSites& faults);

}  // namespace rhizome::translator
