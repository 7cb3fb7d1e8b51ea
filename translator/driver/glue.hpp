// The one object that the translator adds to a link: the catalog, and the host addresses of its symbols.
#pragma once

#include <string>

#include "format/catalog.hpp"

namespace rhizome::translator {

/// The bytes of an object file that registers a `format::Glue` with the runtime.
std::string glueObject(const format::Catalog& catalog);

}  // namespace rhizome::translator
