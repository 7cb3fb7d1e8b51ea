// Keeps integers of widths that OpenCL lacks (i24, i65, i128) in 64-bit words.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects none in memory or in an intrinsic, and none past 64 bits in a division or floating-point conversion.
void lowerOddIntegers(llvm::Module& module);

}  // namespace rhizome::translator
