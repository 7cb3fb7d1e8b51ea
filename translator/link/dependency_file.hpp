// Mends the list of inputs that a linker writes for `--dependency-file`.
#pragma once

#include "translator/host_abi/command.hpp"

namespace rhizome::translator {

/// Removes the files that are gone, which are the translator's temporary objects. A build system would take them for
/// inputs that have changed, and link again every time.
void dropTemporaryDependencies(const CompilerCommand& command);

}  // namespace rhizome::translator
