// Asks the user's compiler what it is, and where its headers are.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/command.hpp"

namespace rhizome::translator {

/// Throws `UserError` if the compiler fails, or if Rhizome cannot work with it.
HostCompiler identifyCompiler(const CompilerCommand& command);

}  // namespace rhizome::translator
