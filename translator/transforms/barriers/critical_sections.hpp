// Makes mutexes safe for work-items that run in lockstep.
//
// An item that leaves a loop is paused until the rest of its warp has left too, so one that took a lock in a plain spin
// loop would never get to release it. Unlike a monitor's, a mutex's critical section is no block of the source. So the
// code in which an item may hold a lock is found by a dataflow analysis, and becomes the body of one loop:
//
//   do switch (place) { ... } while (place is inside);
//
// An item that must wait notes its place, and goes to the end of the body. The others of its warp meanwhile run on,
// until they wait too or hold no lock. That is right for nested locks, and however much the analysis overestimates.
#pragma once

#include "translator/support/fault_sites.hpp"

namespace rhizome::translator {

/// Expects direct calls. Leaves `alwaysinline` on each function that may lock or unlock, unless it is recursive.
void inlineLockingCode(llvm::Module& module);

/// Expects optimised code without exceptions. Leaves the loops, and no marks of holding. It is a fault to bring a lock
/// to a barrier, or to the end of the function that took it.
void shapeCriticalSections(llvm::Module& module, FaultSites& faults);

}  // namespace rhizome::translator
