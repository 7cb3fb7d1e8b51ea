// Makes explicit the copy that a `byval` parameter implies.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

/// Expects direct calls and no `invoke`. Leaves no `byval` attribute.
void copyByValueArguments(llvm::Module& module);

}  // namespace rhizome::translator
