// `long double`, which no device has, is computed as `double` and keeps its own format in memory.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Folds maths functions of `long double` constants, which LLVM does not. <random> uses them to compute how many bits
/// to draw. Returns whether it changed anything, and so whether optimising again would help.
bool foldLongDoubleMaths(llvm::Module& module);

/// Expects no `long double` in a load or store. Leaves `double` in its place, and a warning if the user's own
/// arithmetic loses precision.
void narrowLongDouble(llvm::Module& module);

}  // namespace rhizome::translator
