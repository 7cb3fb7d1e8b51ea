// Removes what only matters to the host's linker and processor.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Leaves no aliases, comdats, target attributes or weak definitions. A variable that travels from the host is marked
/// as externally initialised, since its initial value says nothing about its value at a launch.
void dropHostDetails(llvm::Module& module);

}  // namespace rhizome::translator
