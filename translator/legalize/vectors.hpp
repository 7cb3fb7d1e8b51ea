// Turns vectors, from the x86-64 calling convention or from the user, into their elements.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects no vector in a load or store. Leaves no vectors; those that cross calls become arrays.
void scalarizeVectors(llvm::Module& module);

}  // namespace rhizome::translator
