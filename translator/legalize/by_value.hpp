// Has the caller make the copy that a `byval` parameter stands for.
#pragma once

namespace llvm {
class Module;
}

namespace rhizome::translator {

void copyByValueArguments(llvm::Module& module);

}  // namespace rhizome::translator
