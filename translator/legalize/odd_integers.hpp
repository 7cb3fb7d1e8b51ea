// Keeps integers of widths that OpenCL lacks (i24, i65, i128) in 64-bit words.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects none in memory or in an intrinsic, and none over 64 bits in a division or floating-point conversion. Leaves
/// only integers of 1, 8, 16, 32 and 64 bits.
void lowerOddIntegers(llvm::Module& module);

}  // namespace rhizome::translator
