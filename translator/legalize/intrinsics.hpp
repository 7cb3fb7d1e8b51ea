// Replaces LLVM's intrinsics with OpenCL's built-ins or with plain instructions.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects scalar intrinsics. Leaves only those that it does not know, to be refused later.
void lowerIntrinsics(llvm::Function& function);

}  // namespace rhizome::translator
