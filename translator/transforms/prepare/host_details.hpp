// Removes what only matters to the host's linker and processor.
#pragma once

#include "translator/support/llvm.hpp"

namespace rhizome::translator {

/// Expects the linked program. Leaves no aliases, comdats, target attributes or weak definitions. A variable that is
/// copied from the host is marked as externally initialised, since its initializer says nothing about its value at a
/// launch.
void dropHostDetails(llvm::Module& module);

}  // namespace rhizome::translator
