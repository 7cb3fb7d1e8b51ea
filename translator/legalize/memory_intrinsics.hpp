// Expands memcpy, memmove and memset inline. Passing a local to a function would force it out of private memory.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects any IR. Leaves loads, stores and loops in place of those intrinsics.
void expandMemoryIntrinsics(llvm::Function& function);

}  // namespace rhizome::translator
