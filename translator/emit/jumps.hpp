// Replaces `goto` with what a person would write: nothing, `break`, `continue`, or an early exit.
#pragma once

#include "translator/emit/statement.hpp"

namespace rhizome::translator {

/// Expects the output of `structureFlow`. Leaves only the labels that are still jumped to.
void tidyJumps(Statements& body);

}  // namespace rhizome::translator
