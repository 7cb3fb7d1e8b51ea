// Compilers agree on the symbols that files share, but not on all others: g++ leaves out ABI tags that Clang writes,
// and marks internal linkage in other places.
#pragma once

#include "translator/driver/object_file.hpp"
#include "translator/frontend/frontend.hpp"

namespace rhizome::translator {

/// Changes each symbol that `parsed` expects of the host to the spelling that `object` has for it, if there is one.
void adoptHostSpelling(ParsedSource& parsed, const HostObject& object);

}  // namespace rhizome::translator
