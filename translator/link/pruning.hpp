// Removes unneeded types from a catalog. Each file describes every class that might matter, and only the whole program
// shows which do.
#pragma once

#include "format/catalog.hpp"

namespace rhizome::translator {

/// Keeps the types that an object reached from a root or a variable may have, and the symbols that are still named.
/// Renumbers both throughout `catalog`.
void pruneCatalog(format::Catalog& catalog);

}  // namespace rhizome::translator
