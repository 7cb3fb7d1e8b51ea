// Puts the values at the leaves of a graph into words, for reports and paths.
#pragma once

#include <string>

#include "runtime/types/module.hpp"
#include "runtime/types/rule.hpp"

namespace rhizome::runtime {

/// A string's letters in quotes, shortened if they are many.
std::string quoted(const Memory& memory, const Contents& text);
/// Empty unless the object is a number or a string.
std::string literalOf(const Plan& plan, const Memory& memory, Address at);
/// The name of the function at a host address.
std::string functionName(const Module& module, Word::Kind kind, Address value);

}  // namespace rhizome::runtime
