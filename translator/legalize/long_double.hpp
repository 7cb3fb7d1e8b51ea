// `long double`, which no device has, is computed as `double` and keeps its own format in memory.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Computes maths functions of `long double` constants, as LLVM does not; <random> sizes its draws with them.
/// Returns whether it changed anything, and so whether optimising again would help.
bool foldLongDoubleMaths(llvm::Module& module);

/// Expects no `long double` in a load or store. Warns if the user's own arithmetic loses precision.
void narrowLongDouble(llvm::Module& module);

}  // namespace rhizome::translator
