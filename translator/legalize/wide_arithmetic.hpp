// Says division and floating-point conversion of integers past 64 bits with simpler operations on such integers.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

void expandWideArithmetic(llvm::Function& function);

}  // namespace rhizome::translator
