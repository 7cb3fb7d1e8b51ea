// Keeps each `_Float16` as its 16 bits, since few devices compute with that type.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects no vectors and no `long double`, and that `splitAccesses` has run. Each operation is done in a wider type
/// and rounded, which gives the host's bits.
void lowerHalf(llvm::Module& module);

}  // namespace rhizome::translator
