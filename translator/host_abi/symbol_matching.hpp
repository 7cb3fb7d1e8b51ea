// Matches the symbols that Clang expects with those that the host compiler wrote. They differ for local symbols: g++
// leaves out some ABI tags, and marks internal linkage in other places.
#pragma once

#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Changes each symbol that `parsed` expects of the host to the spelling that `object` has for it, if there is one.
/// Roots that mention closures are left to "root_matching.hpp".
void matchHostSymbols(ParsedSource& parsed, const HostObject& object);

}  // namespace rhizome::translator
