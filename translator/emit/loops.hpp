// Gives endless loops the form that suits them: `while`, `do` or `for`.
#pragma once

#include "translator/emit/statement.hpp"

namespace rhizome::translator {

/// Makes a loop's first or last test its condition. Runs before variables are declared.
void findLoopConditions(Statements& statements);

/// Moves a counter's declaration and step into the head of its loop. Runs after variables are declared.
void findLoopCounters(Statements& statements);

}  // namespace rhizome::translator
