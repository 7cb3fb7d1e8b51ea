// Replaces LLVM's atomic instructions with OpenCL 1.2's atomic functions. Those are relaxed, so stronger orderings get
// fences.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects only 32- and 64-bit integers and pointers, and operations that OpenCL has.
void spellAtomicsAsBuiltins(llvm::Function& function);

}  // namespace rhizome::translator
