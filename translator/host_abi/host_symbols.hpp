// Adapts the IR and the host's object to each other, where a kernel must share a variable with the host.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// g++ and Clang may differ on whether a static needs a guard, or can be initialised at build time. Makes the IR
/// follow the host's decision; where it cannot, the variable is left undefined, so that no kernel can use it.
void reconcileGuards(llvm::Module& module, const HostObject& object);

/// Gives the local symbols that the glue may need names that are unique in the program. Returns their old names.
llvm::StringSet<> exportLocalSymbols(ParsedSource& parsed, const HostObject& object, const std::string& suffix);

}  // namespace rhizome::translator
