// Code that the runtime calls on the host but the host compiler never instantiates: the functions that a
// `format::Type` names, and the vtables of classes that the program only loads. It is taken from Clang's IR when a file
// is compiled, and becomes part of the glue object.
#pragma once

#include <span>

#include "format/catalog.hpp"
#include "translator/frontend/frontend.hpp"
#include "translator/host_abi/object_file.hpp"

namespace rhizome::translator {

/// Bitcode for those functions and what they need that `object` lacks; empty if there are none. Local symbols must have
/// been exported, with `suffix`. Throws `UserError` if they use a variable whose host copy cannot be reached,
/// unless they are optional. Fills in `Unit::hostVtables`.
std::string extractHostCode(ParsedSource& parsed, const HostObject& object, const std::string& suffix);

/// Defines in `glue` those that `catalog` names, and lists there what the optional ones use, which the link need not
/// find.
void linkHostCode(std::span<const Unit> units, format::Catalog& catalog, llvm::Module& glue);

}  // namespace rhizome::translator
