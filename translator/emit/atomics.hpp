// Says LLVM's atomic instructions with OpenCL 1.2's atomic functions, which are relaxed, and with fences.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects only 32- and 64-bit integers and pointers, and operations that OpenCL has.
void spellAtomicsAsBuiltins(llvm::Function& function);

}  // namespace rhizome::translator
