// Finds the variables that are declared `RHIZOME_SHARED`.
#pragma once

#include "translator/frontend/clang.hpp"

namespace rhizome::translator {

/// Gives them `sharedAttribute`, and reports those that a work-group cannot share as they are written.
void markSharedVariables(clang::CodeGenerator& generator);

}  // namespace rhizome::translator
