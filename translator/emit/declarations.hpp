// Declares each variable as late, and as deep, as its uses allow.
#pragma once

#include <llvm/ADT/StringMap.h>

#include "translator/emit/statement.hpp"

namespace rhizome::translator {

/// Expects that every path to a use of a variable assigns it first. Then no value is carried from one run of a scope
/// to the next unless the variable is also mentioned outside that scope.
void declareVariables(Statements& body, const llvm::StringMap<std::string>& types);

}  // namespace rhizome::translator
