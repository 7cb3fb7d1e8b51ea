// Holds Clang's layouts against the host compiler's, as the object's debug information records them.
#pragma once

#include "translator/driver/object_file.hpp"
#include "translator/frontend/frontend.hpp"

namespace rhizome::translator {

/// Throws `UserError`, naming the class, if the two disagree on anything that a root holds or points to.
/// Returns their disagreements on variables and dynamic classes, which matter only if the program turns out to send
/// one.
std::vector<TypeFault> checkLayouts(const ParsedSource& parsed, const HostObject& object);

}  // namespace rhizome::translator
