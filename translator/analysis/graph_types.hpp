// Searches the types that a kernel's objects may have for pointers whose extent is known only at a launch. A pointer to
// a polymorphic class may lead to any class derived from it.
#pragma once

#include <span>

#include "format/catalog.hpp"

namespace rhizome::translator {

struct GraphPointers {
  bool hasIndexedPointers = false;  ///< Pointers or views that reach their whole allocation.
  bool hasArrayOwners = false;      ///< Such as a `unique_ptr<T[]>`, which does not know its length.
  bool mayReachConsole = false;     ///< There is a `std::ostream`, or type erasure that may hide one.
};

/// Searches from `root` and from the variables of `program`, through the members that it uses. If `program` is null,
/// searches through every member.
GraphPointers findGraphPointers(const format::Catalog& catalog, format::TypeId root, const format::Program* program);

}  // namespace rhizome::translator
