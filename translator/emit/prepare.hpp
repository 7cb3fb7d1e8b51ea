// Last changes to a function's IR, which keep its meaning and make it print well.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

/// Leaves no atomic instruction, hint, dead code or unreachable block, and gives each access an address of its own.
void prepareForEmission(llvm::Function& function);

}  // namespace rhizome::translator
