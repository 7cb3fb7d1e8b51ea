// Expands memcpy, memmove and memset in place, so that a local that they touch can still be private.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

void expandMemoryIntrinsics(llvm::Function& function);

}  // namespace rhizome::translator
