// Replaces LLVM's intrinsics with OpenCL's built-ins or with plain instructions.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Leaves those that it does not know.
void lowerIntrinsics(llvm::Function& function);

}  // namespace rhizome::translator
