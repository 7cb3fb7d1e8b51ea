// Splits loads and stores until each moves one naturally aligned scalar that OpenCL has.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Expects any loads and stores. Leaves only aligned scalars of OpenCL's types, and atomic accesses.
void splitAccesses(llvm::Function& function);

}  // namespace rhizome::translator
