// Finds what a kernel uses of the state that a thread has: generators, clocks, locks and `thread_local` variables.
#pragma once

#include "format/item_state.hpp"
#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// What the device library calls before it tries for a lock, and after it has released one or given up. The first
/// returns how many the work-item holds.
inline constexpr llvm::StringLiteral beginHoldName = "rhizome.beginHold";
inline constexpr llvm::StringLiteral endHoldName = "rhizome.endHold";

/// Whether `variable` is a `thread_local` of the program's, and not one of the device library's.
bool isUsersThreadLocal(const llvm::GlobalVariable& variable);

/// For all that `entry` reaches. Expects that nothing is inlined yet.
format::ItemStateUse findItemStateUse(llvm::Function& entry);

/// Expects only the code that kernels reach. Leaves a warning at each of the user's calls that reads a clock.
void warnOfClocks(llvm::Module& module);

}  // namespace rhizome::translator
