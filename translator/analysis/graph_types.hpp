// Looks through the types that a graph may hold for pointers whose reach only a launch can find out. Any class that
// derives from a polymorphic one is taken to be there too.
#pragma once

#include <span>

#include "format/catalog.hpp"

namespace rhizome::translator {

struct GraphPointers {
  bool hasIndexedPointers = false;  ///< Pointers or views that reach their whole allocation.
  bool hasArrayOwners = false;      ///< Such as a `unique_ptr<T[]>`, which does not know its length.
};

/// For a graph from `root`, as `program` uses it and with its variables; or with every member, if that is null.
GraphPointers findGraphPointers(const format::Catalog& catalog, format::TypeId root, const format::Program* program);

}  // namespace rhizome::translator
