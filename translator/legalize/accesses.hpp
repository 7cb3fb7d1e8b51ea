// Splits loads and stores until each moves one naturally aligned scalar that OpenCL has.
#pragma once

namespace llvm {
class Function;
}

namespace rhizome::translator {

void splitAccesses(llvm::Function& function);

}  // namespace rhizome::translator
