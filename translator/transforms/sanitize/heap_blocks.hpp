// Tells the sanitizer of each block that a kernel allocates or frees.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the heap of each allocation settled. Leaves a call after each allocation, the sanitizer's function in place
/// of each release, and the quarantines emptied where the kernel ends.
void trackHeapBlocks(llvm::Function& kernel);

}  // namespace rhizome::translator
