// Finds which roots a type with a disputed layout matters to.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "format/catalog.hpp"

namespace rhizome::translator {

/// `errorIn` gives the error for any such type of a pruned catalog, or none. It becomes the refusal of each optional
/// kernel that may reach the type. Throws it as a `UserError` if any root that is not optional may.
void refuseRootsWithLayoutErrors(format::Catalog& catalog, const std::vector<bool>& optionalRoots,
                                 llvm::function_ref<std::string(const format::Catalog&)> errorIn);

}  // namespace rhizome::translator
