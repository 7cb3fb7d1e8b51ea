// Holds Clang's layouts against the host compiler's, as the object's debug information records them.
#pragma once

#include "translator/driver/object_file.hpp"
#include "translator/frontend/frontend.hpp"

namespace rhizome::translator {

/// Throws `UserError`, naming the class, if the two disagree on anything that a root holds or points to.
void checkLayouts(const ParsedSource& parsed, const HostObject& object);

}  // namespace rhizome::translator
