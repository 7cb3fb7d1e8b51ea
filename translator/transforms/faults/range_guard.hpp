// Stops the surplus work-items of a launch that was rounded up to whole groups.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects a kernel without barriers. Leaves a guard for each dimension up to the highest whose id the kernel reads,
/// and returns how many that is. With `hasNarrowIds` it compares in 32 bits, which is faster on a GPU.
/// With `hasSwitch`, a launch can drop the guard, for which a CPU driver would mask every vector store.
std::uint32_t guardRange(llvm::Function& kernel, bool hasNarrowIds = false, bool hasSwitch = false);

}  // namespace rhizome::translator
