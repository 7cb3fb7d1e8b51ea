// Expands division and floating-point conversion of integers over 64 bits into simpler operations of the same width.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects scalars. Leaves no such division, conversion or switch, but may add intrinsics.
void expandWideArithmetic(llvm::Function& function);

}  // namespace rhizome::translator
