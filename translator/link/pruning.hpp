// Removes unneeded types from a catalog. Each file describes every class that might matter, and only the whole program
// shows which do.
#pragma once

#include "format/catalog.hpp"

namespace rhizome::translator {

/// Keeps the types that an object reached from a root or a variable may have, and the symbols that are still named.
/// Renumbers both throughout `catalog`.
void pruneCatalog(format::Catalog& catalog);

/// By id: the types that would stay for an object of `type`, apart from the targets of its holders.
std::vector<bool> typesKeptFor(const format::Catalog& catalog, format::TypeId type);

}  // namespace rhizome::translator
